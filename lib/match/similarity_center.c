/* The distance between centres. A pair can match if it is less than the radius. A crowd has no
 * centre to speak of: it absorbs the detections whose centre lies in its box. */
#include "kernel/pair.h"
#include "match/similarity.h"

/* Leaves room for rounding between a distance and its parts along the axes. */
#define SAFELY_MORE (1 + 1e-6)

/* What the policy's radii are multiplied by. */
static double unit_of(const fm_policy *policy, const fm_scene_object *truth)
{
    return policy->relative ? sqrt(truth->box.w * truth->box.h) : 1;
}

static fm_box square_around(fm_box box, double radius)
{
    return (fm_box){box.x + box.w / 2 - radius, box.y + box.h / 2 - radius, 2 * radius, 2 * radius};
}

static bool holds_center(fm_box region, fm_box box)
{
    const fm_box center = square_around(box, 0);
    return center.x >= region.x && center.x <= region.x + region.w && center.y >= region.y &&
           center.y <= region.y + region.h;
}

static fm_status begin(const fm_context *context, const fm_policy *policy, fm_scene *scene,
                       void **state, fm_bounds *truths, fm_bounds *detections, fm_error *err)
{
    (void)context, (void)state;
    if (!scene->joined.in_pixels)
        return fm_scene_refuse(
            scene, &scene->truths,
            "has no known size, which distances need; give --images or --image-size", err);
    if (policy->relative && (scene->truths.flags & FM_OBJECT_POINT))
        return fm_scene_refuse(
            scene, &scene->truths,
            "has points, which have no size to take a radius from; give --radius in pixels", err);

    for (size_t i = 0; i < scene->truths.objects.count; i++) {
        const fm_scene_object *truth = &scene->truths.objects.at[i];
        const double radius = policy->bar[0] * unit_of(policy, truth) * SAFELY_MORE;
        const bool crowd = truth->flags & FM_OBJECT_CROWD;
        truths[i] = fm_bounds_of(crowd ? truth->box : square_around(truth->box, radius),
                                 truth->class_index);
    }
    for (size_t i = 0; i < scene->detections.objects.count; i++) {
        const fm_scene_object *detection = &scene->detections.objects.at[i];
        detections[i] = fm_bounds_of(square_around(detection->box, 0), detection->class_index);
    }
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
        const double distance = fm_pair_distance(detection->box, truth->box);
        const double unit = unit_of(policy, truth);

        uint32_t reach = 0;
        for (size_t t = 0; t < policy->thresholds; t++)
            reach += distance < policy->bar[t] * unit;
        if (truth->flags & FM_OBJECT_CROWD)
            reach = holds_center(truth->box, detection->box) ? (uint32_t)policy->thresholds : 0;
        closeness[i] = (fm_closeness){-distance, reach};
    }
    return FM_OK;
}

const fm_similarity fm_similarity_center = {begin, measure, NULL};
