/* Matching two plain arrays one to one, with the matcher that evaluation uses.
 *
 * The batch's `a` holds the detections and `b` the truths, of one image or of many (matrix.h). All
 * are of one class; for several, give each class of an image as an image of its own. The work is
 * done in double precision and builds no matrix, so its cost is near linear in the boxes.
 */
#ifndef FRUITMETRICS_MATCH_H
#define FRUITMETRICS_MATCH_H

#include <fruitmetrics/eval.h>
#include <fruitmetrics/matrix.h>

typedef struct fm_match_options {
    size_t size; /* Set by fm_match_options_init(). */

    /* By score, equal scores go in the order of the array. The default is by score if there are
     * scores, and else optimal: the most matches, then the most IoU or least distance in total. */
    fm_assignment assignment;

    double iou;        /* Boxes match from this IoU up. Default 0.5. */
    double radius;     /* Centres match nearer than this. 0, the default: use ... */
    double radius_rel; /* ... this many times sqrt(w h) of the truth. Default 0.5. */
} fm_match_options;

FM_API void fm_match_options_init(fm_match_options *options, size_t size);

/* These write, for each row of `a`, the row of `b` that it took, or FM_NONE. `scores` has a finite
 * number of the batch's type for each row of `a`, or is NULL.
 *
 * A crowd is taken only by detections that get no other truth, and by any number of them: by boxes
 * that lie in it by at least `iou` of their area, and by centres that lie in it. Of two truths that
 * are equally close, a box takes the later, as in COCO, and a centre the earlier. */
FM_API fm_status fm_match_boxes(fm_context *context, const fm_batch *batch, const void *scores,
                                const fm_match_options *options, uint32_t *taken, fm_error *err);
FM_API fm_status fm_match_centers(fm_context *context, const fm_batch *batch, const void *scores,
                                  const fm_match_options *options, uint32_t *taken, fm_error *err);

#endif
