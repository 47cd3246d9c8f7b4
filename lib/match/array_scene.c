#include "match/array_scene.h"

#include "geometry/regions.h"
#include "match/similarity.h"

/* A large image has its bounds taken in scenes of this many objects, which stay in the cache. */
enum { BOUNDING_ROWS = 256 };

static uint32_t row_at(fm_rows rows, size_t i)
{
    return rows.list ? rows.list[rows.first + i] : (uint32_t)(rows.first + i);
}

/* A region's rows are scattered over the whole array, so they are asked for all at once. */
static bool start_side(fm_scene_side *side, fm_type type, fm_boxes boxes, fm_rows rows)
{
    for (size_t i = 0; rows.list && i < rows.count; i++)
        __builtin_prefetch(fm_boxes_slice(type, boxes, row_at(rows, i), boxes.count).values);
    side->objects.count = rows.count;
    side->flags = boxes.layout == FM_LAYOUT_XY ? FM_OBJECT_POINT : 0;
    return FM_RESERVE(side->objects, rows.count);
}

static bool gather_truths(fm_scene_side *side, const fm_batch *batch, fm_rows rows)
{
    if (!start_side(side, batch->type, batch->b, rows))
        return false;
    for (size_t i = 0; i < rows.count; i++) {
        const uint32_t row = row_at(rows, i);
        side->objects.at[i] = (fm_scene_object){
            .box = fm_boxes_get(batch->type, batch->b, row),
            .object = row,
            .flags = batch->crowd && batch->crowd[row] ? FM_OBJECT_CROWD : 0,
        };
    }
    return true;
}

static bool gather_detections(fm_scene *scene, const fm_batch *batch, const void *scores,
                              fm_rows rows)
{
    if (!FM_RESERVE(scene->order, rows.count) ||
        !start_side(&scene->detections, batch->type, batch->a, rows))
        return false;
    fm_sort_item *order = scene->order.at;
    for (size_t i = 0; i < rows.count; i++) {
        const uint32_t row = row_at(rows, i);
        const double score = scores ? fm_real_at(batch->type, scores, row) : INFINITY;
        order[i] = (fm_sort_item){fm_key_falling(score), row, 0};
    }
    if (scores && !fm_sort(order, rows.count, &scene->sort_scratch))
        return false;

    for (size_t i = 0; i < rows.count; i++) {
        scene->detections.objects.at[i] = (fm_scene_object){
            .box = fm_boxes_get(batch->type, batch->a, order[i].index),
            .score = fm_value_of_falling_key(order[i].key),
            .object = order[i].index,
        };
    }
    return true;
}

bool fm_scene_of_arrays(fm_scene *scene, const fm_batch *batch, const void *scores,
                        fm_rows detections, fm_rows truths)
{
    scene->joined.in_pixels = true;
    return gather_truths(&scene->truths, batch, truths) &&
           gather_detections(scene, batch, scores, detections);
}

/* ---- Splitting an image */

static fm_rows next_rows(fm_rows all, size_t done)
{
    done = fm_min(done, all.count);
    return (fm_rows){NULL, all.first + done, fm_min(all.count - done, BOUNDING_ROWS)};
}

/* The bounds that the matcher would search by: the detections', then the truths'. */
static fm_status take_bounds(const fm_context *context, const fm_policy *policy,
                             const fm_batch *batch, fm_rows detections, fm_rows truths,
                             fm_bounds *bounds, fm_error *err)
{
    const fm_similarity *similarity =
        policy->match == FM_MATCH_BOX ? &fm_similarity_box : &fm_similarity_center;
    fm_scene scene = {0};
    void *no_state = NULL;
    fm_status status = FM_OK;
    for (size_t done = 0; status == FM_OK && done < fm_max(detections.count, truths.count);
         done += BOUNDING_ROWS) {
        const fm_rows a = next_rows(detections, done);
        const fm_rows b = next_rows(truths, done);
        status = fm_allocated(fm_scene_of_arrays(&scene, batch, NULL, a, b), err);
        if (status == FM_OK)
            status = similarity->begin(context, policy, &scene, &no_state,
                                       bounds + detections.count + (b.first - truths.first),
                                       bounds + (a.first - detections.first), err);
    }
    fm_scene_release(&scene);
    return status;
}

/* A counting sort, which keeps each region's rows in order. `offsets` has regions + 2 zeros. */
static void list_by_region(fm_rows rows, const uint32_t *region_of, size_t regions,
                           int64_t *offsets, uint32_t *list)
{
    for (size_t i = 0; i < rows.count; i++)
        offsets[region_of[i] + 2]++;
    for (size_t region = 0; region < regions; region++)
        offsets[region + 2] += offsets[region + 1];
    for (size_t i = 0; i < rows.count; i++)
        list[offsets[region_of[i] + 1]++] = row_at(rows, i);
}

static bool group_by_region(fm_rows detections, fm_rows truths, const uint32_t *region_of,
                            size_t count, fm_row_groups *regions)
{
    const size_t entries = count + 2;
    const size_t list_bytes = (detections.count + truths.count) * sizeof(uint32_t);
    int64_t *offsets = fm_alloc_zeroed(2 * entries * sizeof *offsets + list_bytes, 1);
    if (!offsets)
        return false;

    uint32_t *lists = (uint32_t *)(offsets + 2 * entries);
    list_by_region(detections, region_of, count, offsets, lists);
    list_by_region(truths, region_of + detections.count, count, offsets + entries,
                   lists + detections.count);
    *regions = (fm_row_groups){
        .shape = {.a.count = detections.count,
                  .b.count = truths.count,
                  .images = count,
                  .a_offsets = offsets,
                  .b_offsets = offsets + entries},
        .a_list = lists,
        .b_list = lists + detections.count,
        .memory = offsets,
    };
    return true;
}

fm_status fm_image_split(const fm_context *context, const fm_policy *policy, const fm_batch *batch,
                         size_t image, fm_row_groups *regions, fm_error *err)
{
    const fm_row_groups images = {.shape = *batch};
    const fm_rows detections = fm_group_detections(&images, image);
    const fm_rows truths = fm_group_truths(&images, image);
    const size_t objects = detections.count + truths.count;
    fm_bounds *bounds = fm_alloc(objects, sizeof *bounds);
    uint32_t *region_of = fm_alloc(objects, sizeof *region_of);

    fm_status status = fm_allocated(bounds && region_of, err);
    if (status == FM_OK)
        status = take_bounds(context, policy, batch, detections, truths, bounds, err);
    if (status == FM_OK) {
        const size_t count = fm_regions_find(bounds, objects, region_of);
        status = fm_allocated(
            count > 0 && group_by_region(detections, truths, region_of, count, regions), err);
    }
    fm_free(bounds);
    fm_free(region_of);
    return status;
}
