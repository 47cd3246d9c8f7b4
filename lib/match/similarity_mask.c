/* The IoU of masks: the pixels that two objects share, over those that either has. */
#include "dataset/masks.h"
#include "kernel/pair.h"
#include "match/similarity.h"

typedef struct kept_mask {
    size_t first, count; /* Of the scene's runs. */
    fm_extent extent;
} kept_mask;

typedef struct scene_masks {
    fm_painter painter;
    FM_VECTOR(fm_run) runs;
    FM_VECTOR(kept_mask) masks; /* The truths', then the detections'. */
} scene_masks;

static fm_status check_side(const fm_scene *scene, const fm_scene_side *side, fm_error *err)
{
    if (side->flags & FM_OBJECT_POINT)
        return fm_scene_refuse(scene, side, "has points, which have no mask; use --match center",
                               err);
    if (side->dataset->traits & FM_TRAIT_SHAPES_SKIPPED)
        return fm_scene_refuse(scene, side, "was loaded with skip_shapes; load it without", err);
    if (side->dataset->shapes.count == 0)
        return fm_scene_refuse(scene, side, "has boxes, but no polygons or masks; use --match box",
                               err);
    if (!scene->joined.in_pixels)
        return fm_scene_refuse(
            scene, side, "has no known size, which masks need; give --images or --image-size", err);
    return FM_OK;
}

/* From the centre of the first pixel to that of the last, so that mere neighbours do not meet. */
static fm_bounds bounds_of(fm_box box, uint32_t kind)
{
    return fm_bounds_of((fm_box){box.x + 0.5, box.y + 0.5, box.w - 1, box.h - 1}, kind);
}

static fm_status start_side(const fm_context *context, const fm_scene *scene,
                            const fm_scene_side *side, scene_masks *state, fm_error *err)
{
    if (side->objects.count == 0)
        return FM_OK;
    FM_TRY(check_side(scene, side, err));
    return fm_painter_start(context, &state->painter, scene->joined.width, scene->joined.height,
                            side->scale.x, side->scale.y, err);
}

/* Paints object `i` of the side that was started last. */
static fm_status paint(scene_masks *state, const fm_scene_side *side, size_t i, kept_mask *kept,
                       fm_error *err)
{
    FM_TRY(fm_paint_object(&state->painter, side->dataset, side->objects.at[i].object, err));
    const fm_mask *mask = &state->painter.mask;
    *kept =
        (kept_mask){state->runs.count, mask->count, fm_mask_extent(state->painter.context, mask)};
    return fm_allocated(FM_EXTEND(state->runs, mask->at, mask->count), err);
}

/* A truth that states no area has that of its mask, which is what COCO's files state. */
static fm_status paint_truths(fm_scene_side *truths, scene_masks *state, fm_bounds *bounds,
                              fm_error *err)
{
    const double *stated = truths->dataset->objects.area;
    for (size_t i = 0; i < truths->objects.count; i++) {
        fm_scene_object *truth = &truths->objects.at[i];
        FM_TRY(paint(state, truths, i, &state->masks.at[i], err));
        const fm_extent extent = state->masks.at[i].extent;
        bounds[i] = bounds_of(extent.box, truth->class_index);
        if (!stated || isnan(stated[truth->object]))
            truth->area = extent.area;
    }
    return FM_OK;
}

/* Several classes share a bit. */
static uint64_t bit_of_class(uint32_t class_index)
{
    return UINT64_C(1) << class_index % 64;
}

static uint64_t classes_that_can_meet(const fm_scene *scene)
{
    uint64_t classes = scene->across_classes ? UINT64_MAX : 0;
    for (size_t i = 0; i < scene->truths.objects.count; i++)
        classes |= bit_of_class(scene->truths.objects.at[i].class_index);
    return classes;
}

/* A box need not hold its object's mask, so the bounds come from the mask itself. Detections of a
 * class that can meet no truth are left empty, and masks that lie apart still pass a bar of 0. */
static fm_status paint_detections(const fm_policy *policy, const fm_scene *scene,
                                  scene_masks *state, fm_bounds *bounds, fm_error *err)
{
    const uint64_t classes = classes_that_can_meet(scene);
    kept_mask *masks = state->masks.at + scene->truths.objects.count;
    for (size_t i = 0; i < scene->detections.objects.count; i++) {
        const uint32_t class_index = scene->detections.objects.at[i].class_index;
        masks[i] = (kept_mask){0};
        if (classes & bit_of_class(class_index))
            FM_TRY(paint(state, &scene->detections, i, &masks[i], err));
        bounds[i] = policy->bar[0] > 0
                        ? bounds_of(masks[i].extent.box, class_index)
                        : (fm_bounds){-INFINITY, -INFINITY, INFINITY, INFINITY, class_index};
    }
    return FM_OK;
}

static fm_status begin(const fm_context *context, const fm_policy *policy, fm_scene *scene,
                       void **state, fm_bounds *truths, fm_bounds *detections, fm_error *err)
{
    if (!*state)
        *state = fm_alloc_zeroed(1, sizeof(scene_masks));
    scene_masks *painted = *state;
    const size_t objects = scene->truths.objects.count + scene->detections.objects.count;
    if (!painted || !FM_RESERVE(painted->runs, 1) || !FM_RESERVE(painted->masks, objects + 1))
        return fm_fail_memory(err);

    painted->runs.count = 0;
    FM_TRY(start_side(context, scene, &scene->truths, painted, err));
    FM_TRY(paint_truths(&scene->truths, painted, truths, err));
    FM_TRY(start_side(context, scene, &scene->detections, painted, err));
    return paint_detections(policy, scene, painted, detections, err);
}

/* No more pixels are shared than either mask has, or than their boxes share. */
static uint32_t most_shared(fm_extent a, fm_extent b)
{
    const double boxes = fm_pair_overlap(a.box.x, a.box.w, b.box.x, b.box.w) *
                         fm_pair_overlap(a.box.y, a.box.h, b.box.y, b.box.h);
    return (uint32_t)fm_min((size_t)boxes, fm_min(a.area, b.area));
}

/* 0 for a pair that cannot reach the bar. */
static double iou_of(const scene_masks *state, const kept_mask *a, const kept_mask *b, bool crowd,
                     double bar)
{
    if (fm_mask_iou(most_shared(a->extent, b->extent), a->extent.area, b->extent.area, crowd) < bar)
        return 0;
    const fm_mask a_mask = {.at = state->runs.at + a->first, .count = a->count};
    const fm_mask b_mask = {.at = state->runs.at + b->first, .count = b->count};
    return fm_mask_iou(fm_mask_shared(&a_mask, &b_mask), a->extent.area, b->extent.area, crowd);
}

static fm_status measure(const fm_policy *policy, const fm_scene *scene, void *state,
                         const fm_meeting *pairs, size_t count, fm_closeness *closeness,
                         fm_error *err)
{
    (void)err;
    const scene_masks *painted = state;
    const kept_mask *detections = painted->masks.at + scene->truths.objects.count;
    for (size_t i = 0; i < count; i++) {
        const kept_mask *truth = &painted->masks.at[pairs[i].item];
        const bool crowd = scene->truths.objects.at[pairs[i].item].flags & FM_OBJECT_CROWD;
        const double iou =
            iou_of(painted, &detections[pairs[i].probe], truth, crowd, policy->bar[0]);
        closeness[i] = (fm_closeness){iou, fm_policy_reach(policy, iou)};
    }
    return FM_OK;
}

static void release(void *state)
{
    scene_masks *painted = state;
    if (!painted)
        return;
    fm_painter_release(&painted->painter);
    fm_free(painted->runs.at);
    fm_free(painted->masks.at);
    fm_free(painted);
}

const fm_similarity fm_similarity_mask = {begin, measure, release};
