/* The loops that fill one matrix of IoUs or distances. */
#ifndef FM_KERNEL_MATRIX_H
#define FM_KERNEL_MATRIX_H

#include "kernel/kernel.h"
#include "kernel/pair.h"

typedef struct fm_matrix_loops {
    /* The first box that is not finite or has a negative size, or else the count. */
    size_t (*first_unsound)(fm_boxes boxes);

    /* `crowd` may be NULL. */
    void (*fill)(fm_measure measure, fm_boxes a, fm_boxes b, const uint8_t *crowd, void *out);
} fm_matrix_loops;

typedef struct fm_matrix_kernels {
    fm_matrix_loops doubles, floats;
} fm_matrix_kernels;

FM_KERNEL_DECLARE(matrix);

#endif
