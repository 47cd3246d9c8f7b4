#ifndef FM_KERNEL_COLOR_H
#define FM_KERNEL_COLOR_H

#include "kernel/kernel.h"

typedef struct fm_color_kernels {
    /* From colours on any one scale to HSV's hue or saturation, from 0 to 1. Both are 0 for grey.
     */
    void (*hue)(const float *red, const float *green, const float *blue, size_t count, float *out);
    void (*saturation)(const float *red, const float *green, const float *blue, size_t count,
                       float *out);

    /* Replaces each value by (value / full - mean) / deviation. */
    void (*standardize)(float *values, size_t count, float full, float mean, float deviation);
} fm_color_kernels;

FM_KERNEL_DECLARE(color);

#endif
