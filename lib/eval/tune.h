/* A tuning weighs one or more variants of a model's predictions, and keeps for each fold, and for
 * all images together, the variant and thresholds that do best. */
#ifndef FM_EVAL_TUNE_H
#define FM_EVAL_TUNE_H

#include "eval/tune_sweep.h"

/* How well a choice did on the images that made it. Lower is better, and earlier fields decide. */
typedef struct fm_tune_merit {
    double loss, absolute_error;
    size_t rank;
} fm_tune_merit;

struct fm_tuning {
    fm_tune_options options;
    fm_tuning_summary summary;

    fm_result *first; /* Of the first variant. It owns the names and the options as given. */
    uint32_t *fold_of;
    fm_tune_merit *merits; /* For each fold left out, and last for none. */
    fm_kept *untuned, *fitted, *held_out, *trial;
    double *untuned_confs, *trial_confs;

    /* What was chosen. */
    fm_eval_options scoring;
    const char **class_names;
    double *class_confs;
    bool of_heatmaps;
    fm_heatmap_options heatmap;
    char *layout;
};

/* After a failure `*tuning` is NULL. */
fm_status fm_tuning_new(const fm_tune_options *options, fm_tuning **tuning, fm_error *err);

/* Weighs a variant, and says whether it is the best so far. All have the same images and classes,
 * and the first has the most detections. Of equals the lowest rank wins; rank 0 is the untuned. */
fm_status fm_tuning_weigh(fm_context *context, fm_tuning *tuning, const fm_dataset *truth,
                          const fm_dataset *predictions, const fm_eval_options *scoring,
                          size_t rank, bool *is_best, fm_error *err);

/* Works out the figures, once every variant has been weighed. */
fm_status fm_tuning_conclude(fm_context *context, fm_tuning *tuning, fm_error *err);

#endif
