/* A result's figures in every resample of its clusters. */
#ifndef FM_EVAL_BOOTSTRAP_H
#define FM_EVAL_BOOTSTRAP_H

#include <fruitmetrics/compare.h>

/* Writes draws[metric][resample]. */
fm_status fm_bootstrap_draw(const fm_context *context, const fm_result *result,
                            const fm_compare_options *options, double *draws, fm_error *err);

/* Writes each metric's figure from all the images. */
void fm_bootstrap_figures(const fm_result *result, double figures[FM_METRIC_COUNT]);

#endif
