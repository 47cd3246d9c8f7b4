#include "kernel/resample.h"

#include <float.h>

static void add(fm_sums *restrict sums, const fm_times *restrict times)
{
    for (size_t i = 0; i < FM_RESAMPLES_A_BLOCK; i++)
        sums->in[i] += times->in[i];
}

static void subtract(fm_sums *restrict sums, const fm_times *restrict times)
{
    for (size_t i = 0; i < FM_RESAMPLES_A_BLOCK; i++)
        sums->in[i] -= times->in[i];
}

/* Precision rises along the copies of a hit, so the last copy sets the envelope of them all. */
static bool pass_hit(fm_backward_curve *restrict curve, const fm_sums *restrict rows,
                     const fm_times *restrict times)
{
    int reached = 0;
    for (size_t i = 0; i < FM_RESAMPLES_A_BLOCK; i++) {
        const int32_t copies = times->in[i];
        const int32_t hits = curve->hits.in[i] & -(copies > 0);
        const double precision = hits / (rows->in[i] - curve->ignored.in[i] + DBL_EPSILON);
        const double envelope = precision > curve->envelope[i] ? precision : curve->envelope[i];
        curve->envelope[i] = envelope;
        curve->area[i] += copies * envelope;
        curve->hits.in[i] -= copies;
        reached |= (copies > 0) & (curve->hits.in[i] <= curve->watched.in[i]);
    }
    return reached;
}

const fm_resample_kernels FM_KERNEL(resample) = {add, subtract, pass_hit};
