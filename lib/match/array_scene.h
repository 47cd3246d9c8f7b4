/* Scenes from the plain arrays of a batch. */
#ifndef FM_MATCH_ARRAY_SCENE_H
#define FM_MATCH_ARRAY_SCENE_H

#include "geometry/batch.h"
#include "match/policy.h"
#include "match/scene.h"

/* Rows of an array, in rising order: list[first] onwards, or without a list, `first` onwards. */
typedef struct fm_rows {
    const uint32_t *list;
    size_t first, count;
} fm_rows;

/* Each object's `object` is its row. `scores` may be NULL. False if memory is short. */
bool fm_scene_of_arrays(fm_scene *scene, const fm_batch *batch, const void *scores,
                        fm_rows detections, fm_rows truths);

/* Groups of rows that are matched on their own: the images of a batch, or the regions of one. */
typedef struct fm_row_groups {
    fm_batch shape; /* Its offsets, which have a group for an image, count along the lists. */
    const uint32_t *a_list, *b_list;
    void *memory; /* To fm_free(). */
} fm_row_groups;

static inline fm_rows fm_group_detections(const fm_row_groups *groups, size_t group)
{
    return (fm_rows){groups->a_list, fm_batch_first_row(&groups->shape, group),
                     fm_batch_rows(&groups->shape, group)};
}

static inline fm_rows fm_group_truths(const fm_row_groups *groups, size_t group)
{
    return (fm_rows){groups->b_list, fm_batch_first_column(&groups->shape, group),
                     fm_batch_columns(&groups->shape, group)};
}

/* Splits an image, which has both detections and truths, so that no pair across two regions could
 * match. */
fm_status fm_image_split(const fm_context *context, const fm_policy *policy, const fm_batch *batch,
                         size_t image, fm_row_groups *regions, fm_error *err);

#endif
