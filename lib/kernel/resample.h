/* One step of a precision-recall curve in many resamples at once, each in a place of a vector. */
#ifndef FM_KERNEL_RESAMPLE_H
#define FM_KERNEL_RESAMPLE_H

#include "kernel/kernel.h"

enum { FM_RESAMPLES_A_BLOCK = 64 };

/* How often each resample holds a cluster. */
typedef struct fm_times {
    uint8_t in[FM_RESAMPLES_A_BLOCK];
} fm_times;

typedef struct fm_sums {
    int32_t in[FM_RESAMPLES_A_BLOCK];
} fm_sums;

/* A curve that is walked from its last point to its first, so that the envelope is at hand. */
typedef struct fm_backward_curve {
    fm_sums hits, ignored; /* Among the rows that are still ahead. */
    fm_sums watched;       /* Reaching so few hits is reported. */
    double envelope[FM_RESAMPLES_A_BLOCK];
    double area[FM_RESAMPLES_A_BLOCK]; /* Of the envelope at each hit. */
} fm_backward_curve;

/* A curve's precision at the recalls 0, 1 / last, 2 / last, ... 1. All zero before its walk. */
typedef struct fm_even_samples {
    double (*at)[FM_RESAMPLES_A_BLOCK];
    int32_t last; /* From 7 to 127. */
} fm_even_samples;

typedef struct fm_resample_kernels {
    void (*add)(fm_sums *sums, const fm_times *times);
    void (*subtract)(fm_sums *sums, const fm_times *times);

    /* Walks back over a hit, the last of `rows` rows. True if any resample reached its watch. */
    bool (*pass_hit)(fm_backward_curve *curve, const fm_sums *rows, const fm_times *times);

    /* After such a hit: notes the envelope at the last step that it reaches, and moves the watch.
     */
    void (*sample_hit)(fm_backward_curve *curve, const fm_sums *truths, const fm_times *times,
                       fm_even_samples samples);

    /* After the walk: gives the mean of each resample's samples, and zeroes them. */
    void (*average)(fm_even_samples samples, double *means);
} fm_resample_kernels;

FM_KERNEL_DECLARE(resample);

#endif
