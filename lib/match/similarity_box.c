/* The IoU of boxes. */
#include "kernel/pair.h"
#include "match/similarity.h"

/* Leaves room for rounding in the argument of probe_of(). */
#define SAFELY_LESS (1 - 1e-6)

/* To reach an IoU of t, a truth must cover t of the detection's area, and so t of its width and of
 * its height. Drawing each side in by that much leaves a probe that few other truths meet. */
static fm_bounds probe_of(const fm_scene_object *detection, double bar)
{
    if (bar <= 0)
        return (fm_bounds){-INFINITY, -INFINITY, INFINITY, INFINITY, detection->class_index};
    const fm_box box = detection->box;
    const double near = bar * SAFELY_LESS;
    const double far = 1 - near;
    return (fm_bounds){(float)(box.x + near * box.w), (float)(box.y + near * box.h),
                       (float)(box.x + far * box.w), (float)(box.y + far * box.h),
                       detection->class_index};
}

static fm_status prepare_side(const fm_policy *policy, const fm_scene *scene, fm_scene_side *side,
                              fm_error *err)
{
    if (side->flags & FM_OBJECT_POINT)
        return fm_scene_refuse(scene, side, "has points, which have no IoU; use --match center",
                               err);
    if (policy->inclusive_pixels && !scene->joined.in_pixels)
        return fm_scene_refuse(scene, side,
                               "has no known size, which VOC's rule of whole pixels needs; give "
                               "--images or --image-size",
                               err);
    for (size_t i = 0; policy->inclusive_pixels && i < side->objects.count; i++) {
        side->objects.at[i].box.w += 1;
        side->objects.at[i].box.h += 1;
    }
    return FM_OK;
}

static fm_status begin(const fm_context *context, const fm_policy *policy, fm_scene *scene,
                       void **state, fm_bounds *truths, fm_bounds *detections, fm_error *err)
{
    (void)context, (void)state;
    FM_TRY(prepare_side(policy, scene, &scene->truths, err));
    FM_TRY(prepare_side(policy, scene, &scene->detections, err));

    for (size_t i = 0; i < scene->truths.objects.count; i++) {
        const fm_scene_object *truth = &scene->truths.objects.at[i];
        truths[i] = fm_bounds_of(truth->box, truth->class_index);
    }
    for (size_t i = 0; i < scene->detections.objects.count; i++)
        detections[i] = probe_of(&scene->detections.objects.at[i], policy->bar[0]);
    return FM_OK;
}

static fm_status measure(const fm_policy *policy, const fm_scene *scene, void *state,
                         const fm_meeting *pairs, size_t count, fm_closeness *closeness,
                         fm_error *err)
{
    (void)state, (void)err;
    for (size_t i = 0; i < count; i++) {
        const fm_scene_object *detection = &scene->detections.objects.at[pairs[i].probe];
        const fm_scene_object *truth = &scene->truths.objects.at[pairs[i].item];
        const double iou = fm_pair_iou(detection->box, truth->box, truth->flags & FM_OBJECT_CROWD);
        closeness[i] = (fm_closeness){iou, fm_policy_reach(policy, iou)};
    }
    return FM_OK;
}

const fm_similarity fm_similarity_box = {begin, measure, NULL};
