#include "match/candidates.h"

/* Pairs that are searched for at a time, so that they are still in the cache when measured. */
enum { SEARCH_PAIRS = 2048 };

static const fm_similarity *const SIMILARITIES[] = {
    [FM_MATCH_BOX] = &fm_similarity_box,
    [FM_MATCH_MASK] = &fm_similarity_mask,
    [FM_MATCH_CENTER] = &fm_similarity_center,
};

fm_status fm_candidates_begin(const fm_context *context, fm_candidates *candidates,
                              const fm_policy *policy, fm_scene *scene, bool across_classes,
                              fm_error *err)
{
    const size_t truths = scene->truths.objects.count;
    const size_t detections = scene->detections.objects.count;
    const fm_cpu_level level = fm_context_cpu_level(context);
    scene->across_classes = across_classes;
    candidates->policy = policy;
    candidates->scene = scene;
    candidates->similarity = SIMILARITIES[policy->match];
    candidates->kernels = FM_KERNEL_PICK(search, level);
    candidates->pairs.count = 0;
    candidates->next = truths > 0 ? 0 : detections;

    /* With nothing to compare there is nothing to refuse, but masks still give truths their area.
     */
    if (truths == 0 || (detections == 0 && policy->match != FM_MATCH_MASK))
        return FM_OK;

    FM_TRY(fm_allocated(FM_RESERVE(candidates->bounds, truths + detections), err));
    fm_bounds *bounds = candidates->bounds.at;
    FM_TRY(candidates->similarity->begin(context, policy, scene, &candidates->state, bounds,
                                         bounds + truths, err));
    return fm_allocated(fm_index_build(&candidates->index, bounds, truths, !across_classes), err);
}

static fm_status find_more(fm_candidates *candidates, fm_error *err)
{
    const fm_scene *scene = candidates->scene;
    const size_t truths = scene->truths.objects.count;
    const size_t first = candidates->pairs.count;
    const size_t room = first + SEARCH_PAIRS + fm_search_overrun(truths);
    if (!FM_RESERVE(candidates->pairs, room) || !FM_RESERVE(candidates->closeness, room))
        return fm_fail_memory(err);

    fm_meeting *pairs = candidates->pairs.at + first;
    fm_closeness *closeness = candidates->closeness.at + first;
    const size_t found = candidates->kernels->search(
        &candidates->index.tree, candidates->bounds.at + truths, scene->detections.objects.count,
        &candidates->next, SEARCH_PAIRS, pairs);
    FM_TRY(candidates->similarity->measure(candidates->policy, scene, candidates->state, pairs,
                                           found, closeness, err));

    size_t kept = 0;
    for (size_t i = 0; i < found; i++) {
        pairs[kept] = pairs[i];
        closeness[kept] = closeness[i];
        kept += closeness[i].reach > 0;
    }
    candidates->pairs.count += kept;
    return FM_OK;
}

fm_status fm_candidates_next(fm_candidates *candidates, size_t enough, fm_error *err)
{
    candidates->pairs.count = 0;
    while (fm_candidates_remain(candidates) && candidates->pairs.count < enough)
        FM_TRY(find_more(candidates, err));
    return FM_OK;
}

void fm_candidates_release(fm_candidates *candidates)
{
    if (candidates->state)
        candidates->similarity->release(candidates->state);
    fm_free(candidates->pairs.at);
    fm_free(candidates->closeness.at);
    fm_free(candidates->bounds.at);
    fm_index_release(&candidates->index);
    *candidates = (fm_candidates){0};
}
