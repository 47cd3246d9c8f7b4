/* Inner loops over the runs of a mask (geometry/mask.h). */
#ifndef FM_KERNEL_RUNS_H
#define FM_KERNEL_RUNS_H

#include "kernel/kernel.h"

/* The pixels from `start` up to `end`, both below 2^31. A run may go on into the next column. */
typedef struct fm_run {
    uint32_t start, end;
} fm_run;

/* The rows from `top` up to `bottom` hold all `area` pixels. */
typedef struct fm_run_rows {
    uint32_t top, bottom, area;
} fm_run_rows;

/* COCO's packed numbers (geometry/counts.c). */
enum {
    FM_DIGIT_BITS = 5,
    FM_DIGIT = 31,
    FM_DIGIT_NEGATIVE = 16,
    FM_DIGIT_MORE = 32,
    FM_MOST_DIGITS = 7,
    FM_NUMBERS_SLACK = 32
};

typedef struct fm_runs_kernels {
    /* Reads packed numbers, modulo 2^32, and gives how many there are; SIZE_MAX if the text is not
     * made of them. `numbers` needs room for `length` and FM_NUMBERS_SLACK more. */
    size_t (*numbers)(const char *text, size_t length, uint32_t *numbers);
    fm_run_rows (*rows)(const fm_run *runs, size_t count, uint32_t height);
} fm_runs_kernels;

FM_KERNEL_DECLARE(runs);

#endif
