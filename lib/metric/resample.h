/* The AP of one class in a block of resamples, from the ranked rows and without matching again.
 *
 * A resample counts each row as often as it holds the row's cluster. Its curve is walked backwards,
 * and only what lies beside a recall step is kept: the sample itself if the steps are COCO's or
 * VOC's, and otherwise the points, for the usual interpolation. */
#ifndef FM_METRIC_RESAMPLE_H
#define FM_METRIC_RESAMPLE_H

#include "kernel/resample.h"
#include "metric/ap.h"
#include "metric/ranking.h"

/* Sums of so many rows, each up to ten times, fit the kernels' 32 bits. */
enum { FM_MOST_RESAMPLED_ROWS = 200000000 };

/* One thread's work space. Zero it, and set the first part. */
typedef struct fm_resampler {
    const fm_resample_kernels *kernels;
    const fm_match_table *table;
    const uint8_t *roles;  /* fm_trace_roles() for the first range and the last cap. */
    const fm_times *times; /* For each image, in the order of the ranking. */
    fm_ap_rule rule;
    size_t thresholds; /* The first so many of the policy's are traced. */

    fm_sums truths, rows;
    FM_VECTOR(fm_backward_curve) curves;
    FM_VECTOR(struct fm_kept_points) kept; /* [threshold][resample] */
    FM_VECTOR(double) numbers;
    double (*samples)[FM_RESAMPLES_A_BLOCK]; /* [threshold][step]; zero between runs. */
} fm_resampler;

/* Writes ap[threshold][resample], which is NaN where there are no truths. False if memory is short.
 */
bool fm_resampler_run(fm_resampler *resampler, fm_ranked ranked, const fm_sums *truths,
                      double ap[][FM_RESAMPLES_A_BLOCK]);
void fm_resampler_release(fm_resampler *resampler);

#endif
