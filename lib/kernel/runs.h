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

typedef struct fm_runs_kernels {
    fm_run_rows (*rows)(const fm_run *runs, size_t count, uint32_t height);
} fm_runs_kernels;

FM_KERNEL_DECLARE(runs);

#endif
