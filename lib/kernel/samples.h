/* Reading a heatmap's samples, whatever their type and strides. */
#ifndef FM_KERNEL_SAMPLES_H
#define FM_KERNEL_SAMPLES_H

#include <string.h>

#include "kernel/kernel.h"

/* A rectangle of an array. Strides are in bytes, and nothing need be aligned. */
typedef struct fm_strided {
    const char *at;
    fm_type type;
    size_t width, height;
    ptrdiff_t row_stride, column_stride;
} fm_strided;

/* A rectangle of floats whose rows start `pitch` floats apart. */
typedef struct fm_floats {
    const float *at;
    size_t width, height;
    ptrdiff_t pitch;
} fm_floats;

/* The extremes of some floats and 0, as bits; all zero at first. Read as unsigned, the largest bits
 * are those of the most negative float, and read as signed, of the most positive. Integer maxima
 * vectorise where those of floats may not, and a NaN beats every number in one of the two. */
typedef struct fm_extremes {
    uint32_t lowest;
    int32_t highest;
} fm_extremes;

enum {
    FM_SURVEY_ROWS = 4, /* The most rows that one survey takes. */
    FM_FLOAT_LANES = 8, /* Widths that kernels take whole are multiples of these. */
    FM_DOUBLE_LANES = 16,
    FM_LEVEL_LANES = 32,
    FM_LEVEL_MOST = INT16_MAX /* So that the sum of two levels fits 16 bits. */
};

typedef struct fm_samples_kernels {
    void (*to_floats)(const fm_strided *samples, float *out, size_t pitch);

    /* Replaces each of `count` logits by its probability. */
    void (*sigmoid)(float *values, size_t count);

    /* Raises each column's top, and the extremes, to cover the rows. */
    void (*survey)(const fm_floats *rows, float *tops, fm_extremes *extremes);

    /* These write rows without gaps, and take negative values as 0. Levels are rounded down, and
     * stop at FM_LEVEL_MOST, which stands for `top`. */
    void (*to_doubles)(const fm_floats *floats, double gain, double *out);
    void (*to_levels)(const fm_floats *floats, float top, uint16_t *out);
} fm_samples_kernels;

FM_KERNEL_DECLARE(samples);

/* Stands in for 0, to keep out the subnormal tails of blobs, which some processors are slow on. */
#define FM_NEGLIGIBLE 1e-24F

static inline float fm_float_of_bits(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* They rise with a float that is not negative. */
static inline uint32_t fm_bits_of_float(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

/* `least` may not be negative. Comparing the bits takes one instruction, and floats take two. */
static inline float fm_at_least(float value, float least)
{
    const int32_t bits = (int32_t)fm_bits_of_float(value);
    const int32_t least_bits = (int32_t)fm_bits_of_float(least);
    return fm_float_of_bits((uint32_t)(bits > least_bits ? bits : least_bits));
}

#endif
