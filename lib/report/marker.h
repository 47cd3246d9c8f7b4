/* Sketching a model's hits and errors. Each image is matched again by the result's own rules, so a
 * result need not keep its pairs. */
#ifndef FM_REPORT_MARKER_H
#define FM_REPORT_MARKER_H

#include "dataset/masks.h"
#include "geometry/outline.h"
#include "match/matcher.h"
#include "report/sketch.h"

/* What the drawings of one model share. Threads may read it together. */
typedef struct fm_subject {
    const fm_dataset *truth;
    const fm_model *model;
    fm_draw_options options; /* `marks` is never FM_DRAW_AS_MATCHED. */
    size_t most_points;      /* Marks past this many vertices are left out. */
    fm_join join;
    double *conf; /* For each class of the join. */
} fm_subject;

/* Release it after a failure too. */
fm_status fm_subject_make(const fm_dataset *truth, const fm_model *model,
                          const fm_draw_options *options, fm_subject *subject, fm_error *err);
void fm_subject_release(fm_subject *subject);

/* The path of an image's picture, or NULL. */
const char *fm_subject_picture(const fm_subject *subject, size_t image);

/* An image of the truth, and its figures. */
typedef struct fm_judged_image {
    uint32_t image;
    const fm_image_result *figures;
} fm_judged_image;

/* Lists every image, in the result's order or from the most errors; NULL if memory is short. */
fm_judged_image *fm_subject_images(const fm_subject *subject, bool worst_first);

/* One thread's work space. Zero it, and set the first two fields. */
typedef struct fm_marker {
    const fm_context *context;
    const fm_subject *subject;
    fm_sketch sketch;
    bool rescaled; /* The photo was not of the size that the labels gave. */

    fm_xy zoom;
    fm_scene scene;
    fm_matcher matcher;
    fm_outcomes outcomes;
    FM_VECTOR(fm_match_row) rows;
    FM_VECTOR(fm_match_pair) pairs;
    FM_VECTOR(fm_truth_row) truths;
    FM_VECTOR(bool) found;
    fm_painter painter;
    fm_outline outline;
} fm_marker;

/* Replaces the marker's sketch. It takes over the photo, which is zeroed if there is none. */
fm_status fm_marker_sketch(fm_marker *marker, fm_judged_image judged, fm_picture photo,
                           fm_error *err);
void fm_marker_release(fm_marker *marker);

#endif
