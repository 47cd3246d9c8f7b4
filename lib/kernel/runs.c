#include "kernel/runs.h"

static fm_run_rows rows(const fm_run *runs, size_t count, uint32_t height)
{
    const double columns_per_pixel = 1.0 / height;
    uint32_t top = height, bottom = 0, area = 0;
    for (size_t i = 0; i < count; i++) {
        /* A division that vectorises. Half a pixel outweighs the reciprocal's rounding. */
        const int32_t x = (int32_t)(((int32_t)runs[i].start + 0.5) * columns_per_pixel);
        const uint32_t first = runs[i].start - (uint32_t)x * height;
        const uint32_t length = runs[i].end - runs[i].start;
        top = first < top ? first : top;
        bottom = first + length > bottom ? first + length : bottom;
        area += length;
    }
    /* A run that goes on into the next column touches both the last row and the first. */
    return bottom > height ? (fm_run_rows){0, height, area} : (fm_run_rows){top, bottom, area};
}

const fm_runs_kernels FM_KERNEL(runs) = {rows};
