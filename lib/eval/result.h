/* What a result holds. It keeps its match table, so that later analyses need not match again. */
#ifndef FM_EVAL_RESULT_H
#define FM_EVAL_RESULT_H

#include <fruitmetrics/result.h>

#include "eval/setup.h"
#include "metric/precision.h"

struct fm_result {
    fm_setup setup;
    fm_match_table *table;

    /* The table's images and classes in the order of the public arrays. */
    uint32_t *image_order, *class_order;
    double *conf;          /* For each class of the table. */
    fm_ranking ranking;    /* Only if method.ranked. */
    fm_precision measured; /* Likewise. */

    fm_method method;
    fm_summary summary;
    fm_class_result *classes;
    fm_image_result *images;
    fm_threshold_result *thresholds;
    fm_size_result sizes[FM_MOST_SIZE_RANGES];
    fm_strings labels; /* The names that had to be made. */
};

/* Shares the table. */
fm_status fm_result_make(fm_context *context, const fm_setup *setup, fm_match_table *table,
                         fm_result **result, fm_error *err);

#endif
