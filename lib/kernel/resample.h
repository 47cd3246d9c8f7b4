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

typedef struct fm_resample_kernels {
    void (*add)(fm_sums *sums, const fm_times *times);
    void (*subtract)(fm_sums *sums, const fm_times *times);

    /* Walks back over a hit, the last of `rows` rows. True if any resample reached its watch. */
    bool (*pass_hit)(fm_backward_curve *curve, const fm_sums *rows, const fm_times *times);
} fm_resample_kernels;

FM_KERNEL_DECLARE(resample);

#endif
