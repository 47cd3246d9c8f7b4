/* Symmetric filters for heatmaps.
 *
 * A rectangle is filtered as one long row: with a `step` of its pitch down the columns, and with a
 * step of 1 along the rows. out[i] is centred on in[i + radius * step]. What straddles two rows is
 * computed too, and never used; in return the loops are long and have no tails. They read and write
 * whole blocks, so buffers need FM_BLUR_BLOCK values to spare. */
#ifndef FM_KERNEL_BLUR_H
#define FM_KERNEL_BLUR_H

#include <math.h>

#include "kernel/samples.h"

enum { FM_BLUR_BLOCK = 128 };

/* One filter in three precisions. */
typedef struct fm_taps {
    size_t radius;
    double *exact;   /* 2 * radius + 1 weights. */
    float *single;   /* The same, then zeros up to a multiple of FM_FLOAT_LANES. */
    uint16_t *fixed; /* The same in 65536ths, rounded down. */
} fm_taps;

typedef struct fm_blur_kernels {
    /* Adds in SciPy's order. */
    void (*exact)(const fm_taps *taps, const double *in, size_t step, size_t count, double *out);

    /* Never above the exact sum, and less than 2 * (radius + 1) below it. */
    void (*fixed)(const fm_taps *taps, const uint16_t *in, size_t step, size_t count,
                  uint16_t *out);

    /* Both passes for the one pixel in the middle of 2 * radius + 1 rows, which are as wide as the
     * `single` weights. Negative values count as 0. */
    double (*at_point)(const fm_taps *taps, const fm_floats *window);

    /* marks[i] is 1 if levels[i + pitch + 1], raised by `slack`, reaches `least` and each of its
     * eight neighbours, and otherwise 0. */
    void (*mark_tops)(const uint16_t *levels, size_t pitch, size_t count, uint16_t least,
                      uint16_t slack, uint8_t *marks);

    /* fm_similarity_of() the positive part of each sample, times `gain`, and its blurred value. */
    void (*similarity)(const float *samples, double gain, const double *blurred, size_t count,
                       float *out);
} fm_blur_kernels;

FM_KERNEL_DECLARE(blur);

static inline double fm_similarity_of(double height, double blurred)
{
    return height * blurred / sqrt(height * height + blurred * blurred + 1e-8);
}

#endif
