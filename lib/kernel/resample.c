#include "kernel/resample.h"

#include <float.h>
#include <string.h>

enum { PARTIAL_SUMS = 8 };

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

/* The envelope only rises, so a step's last note is its right one, and needless notes do no harm.
 * The watch errs on the high side, against rounding. */
static void sample_hit(fm_backward_curve *restrict curve, const fm_sums *restrict truths,
                       const fm_times *restrict times, fm_even_samples samples)
{
    const double width = 1.0 / samples.last;
    int32_t step[FM_RESAMPLES_A_BLOCK];
    for (size_t i = 0; i < FM_RESAMPLES_A_BLOCK; i++) {
        const double all = truths->in[i] + (truths->in[i] == 0);
        const double recall = (curve->hits.in[i] + times->in[i]) / all;
        const double nearest = (int32_t)(recall * samples.last + 0.5);
        step[i] = (int32_t)(nearest - (nearest * width > recall ? 1.0 : 0.0));
        curve->watched.in[i] = (int32_t)(step[i] * width * all) + 1;
    }
    for (size_t i = 0; i < FM_RESAMPLES_A_BLOCK; i++)
        samples.at[step[i]][i] = curve->envelope[i];
}

static inline void raise_to(double *restrict values, const double *restrict least)
{
    for (size_t i = 0; i < FM_RESAMPLES_A_BLOCK; i++)
        values[i] = least[i] > values[i] ? least[i] : values[i];
}

static inline void pour(double *restrict into, double *restrict from)
{
    for (size_t i = 0; i < FM_RESAMPLES_A_BLOCK; i++) {
        into[i] += from[i];
        from[i] = 0;
    }
}

/* A step that no hit ended on takes the sample above it. The additions are in the order of
 * fm_ap_mean(), so that a resample's AP has the bits of an evaluation of its images. */
static void average(fm_even_samples samples, double *means)
{
    const size_t count = (size_t)samples.last + 1;
    const size_t interleaved = count - count % PARTIAL_SUMS;
    for (size_t step = count - 1; step > 0; step--)
        raise_to(samples.at[step - 1], samples.at[step]);

    for (size_t step = PARTIAL_SUMS; step < interleaved; step++)
        pour(samples.at[step % PARTIAL_SUMS], samples.at[step]);
    for (size_t apart = 1; apart < PARTIAL_SUMS; apart *= 2) {
        for (size_t part = 0; part < PARTIAL_SUMS; part += 2 * apart)
            pour(samples.at[part], samples.at[part + apart]);
    }
    for (size_t step = interleaved; step < count; step++)
        pour(samples.at[0], samples.at[step]);

    for (size_t i = 0; i < FM_RESAMPLES_A_BLOCK; i++)
        means[i] = samples.at[0][i] / (double)count;
    memset(samples.at[0], 0, sizeof samples.at[0]);
}

const fm_resample_kernels FM_KERNEL(resample) = {add, subtract, pass_hit, sample_hit, average};
