/* Finding the best threshold in one pass down the scores of a matched result. Matching goes by
 * falling score, so a detection's verdict does not depend on the threshold. Images and classes are
 * numbered as in the result's public arrays. */
#ifndef FM_EVAL_TUNE_SWEEP_H
#define FM_EVAL_TUNE_SWEEP_H

#include <fruitmetrics/tune.h>

#include "base/sort.h"
#include "eval/result.h"

/* What thresholds keep of one image. */
typedef struct fm_kept {
    double count, hits;
} fm_kept;

typedef struct fm_sweep {
    const fm_result *result;
    fm_tune_aim aim;
    const uint32_t *fold_of; /* For each image. */
    size_t images, classes;

    /* The detections that are not ignored, by falling score. Each has its image as `index`, and as
     * `tag` twice its class, plus 1 for a hit. */
    fm_sort_items detections;

    /* By class, if asked for: the same, and the truths, with a class's items side by side. */
    fm_sort_item *class_detections, *class_truths;
    size_t *detection_start, *truth_start;

    double *excess; /* Each image's kept detections less its truths, during a pass. */
} fm_sweep;

/* Gathers the detections, given the fields above them. False if memory is short; release it then
 * too. */
bool fm_sweep_start(fm_sweep *sweep, bool by_class);
void fm_sweep_release(fm_sweep *sweep);

/* The best score for a class, or for all with FM_NONE, on the images outside one fold. NaN if they
 * have no detections. */
double fm_sweep_best(fm_sweep *sweep, uint32_t class_index, uint32_t left_out);

/* Applies a threshold for each class to every image. */
void fm_sweep_apply(const fm_sweep *sweep, const double *confs, fm_kept *kept);

/* Sums over images, from which every aim is judged. */
typedef struct fm_tune_totals {
    double truths, kept, hits, absolute_error;
} fm_tune_totals;

/* Lower is better. */
static inline double fm_tune_loss(fm_tune_aim aim, fm_tune_totals totals)
{
    if (aim == FM_TUNE_F1)
        return totals.hits > 0 ? -2 * totals.hits / (totals.kept + totals.truths) : 0;
    return aim == FM_TUNE_MAE ? totals.absolute_error : fabs(totals.kept - totals.truths);
}

#endif
