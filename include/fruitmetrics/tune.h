/* Choosing the least score that counts, and for heatmaps the least height and similarity.
 *
 * Every distinct score is tried, so equal scores are never split; of two that do equally well the
 * higher is chosen. A threshold flatters the images that it was chosen on, so the images are also
 * dealt into folds, and each fold is judged by the threshold that the others choose. */
#ifndef FRUITMETRICS_TUNE_H
#define FRUITMETRICS_TUNE_H

#include <fruitmetrics/eval.h>
#include <fruitmetrics/heatmap.h>

typedef struct fm_tuning fm_tuning;

typedef enum fm_tune_aim {
    FM_TUNE_COUNT, /* The least absolute error of the total count. */
    FM_TUNE_MAE,   /* The least mean absolute error of an image's count. */
    FM_TUNE_F1     /* The best pooled F1. */
} fm_tune_aim;

typedef struct fm_tune_options {
    size_t size;     /* Set by fm_tune_options_init(). */
    fm_tune_aim aim; /* What --for names. Default FM_TUNE_COUNT. */
    bool by_class;   /* Each class gets the threshold that is best for that class alone. */
    uint32_t folds;  /* Default 5, or as many as there are clusters. A cluster is never split. */
    uint64_t seed;   /* Of the dealing. */
} fm_tune_options;

FM_API void fm_tune_options_init(fm_tune_options *options, size_t size);

/* Tunes on two sealed datasets, matched as `scoring` says. Every prediction needs a score. For the
 * two aims that count, the truth may have counts alone. fm_tuning_free() the result. */
FM_API fm_status fm_tune(fm_context *context, const fm_dataset *truth,
                         const fm_dataset *predictions, const fm_eval_options *scoring,
                         const fm_tune_options *options, fm_tuning **tuning, fm_error *err);

/* The same for files. Heatmaps are matched by centres, and searched down to their `min_height`, or
 * else to 0.01. Unless `min_similarity` or a rule is given, each of 0, 0.05, ... 0.4 is tried; of
 * two that meet the aim equally, the one with the lower MAE is chosen, and then the nearer to 0.1.
 */
FM_API fm_status fm_tune_files(fm_context *context, const char *truth,
                               const fm_load_options *truth_options, const char *predictions,
                               const fm_load_options *prediction_options,
                               const fm_eval_options *scoring, const fm_tune_options *options,
                               fm_tuning **tuning, fm_error *err);
FM_API void fm_tuning_free(fm_tuning *tuning);

/* Over all images and classes. */
typedef struct fm_tuned_figures {
    double precision, recall, f1;
    double mae, bias, relative_bias; /* As in fm_count_errors. */
    /* The absolute errors of the folds' totals, over the true total. Held out, this is the error to
     * expect of a total: in `relative_bias` the folds' errors cancel by construction. */
    double fold_error;
} fm_tuned_figures;

typedef struct fm_tuning_summary {
    fm_tune_aim aim;
    size_t images, folds; /* With one fold, nothing is held out. */
    double objects;
    double conf;         /* The best for all classes together. */
    double untuned_conf; /* That of the scoring options. */
    fm_tuned_figures untuned, fitted;
    fm_tuned_figures held_out; /* The ones to report. */
} fm_tuning_summary;

/* What these point to lasts as long as the tuning does. */
FM_API const fm_tuning_summary *fm_tuning_summarize(const fm_tuning *tuning);

/* The options with the chosen thresholds in them, ready for fm_evaluate() and fm_peaks_find(), or
 * for fm_settings_save(). The second gives NULL unless heatmaps were tuned. */
FM_API const fm_eval_options *fm_tuning_scoring(const fm_tuning *tuning);
FM_API const fm_heatmap_options *fm_tuning_heatmap(const fm_tuning *tuning);

/* fm_free() the text. */
FM_API fm_status fm_tuning_render(const fm_context *context, const fm_tuning *tuning,
                                  fm_output output, char **text, fm_error *err);

#endif
