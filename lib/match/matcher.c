#include "match/matcher.h"

static void write_truths(const fm_policy *policy, const fm_scene *scene, fm_truth_row *rows)
{
    for (size_t i = 0; i < scene->truths.objects.count; i++) {
        const fm_scene_object *truth = &scene->truths.objects.at[i];
        const bool ignored = truth->flags & policy->ignored_flags;
        rows[i] = (fm_truth_row){truth->class_index,
                                 ignored ? FM_NONE : fm_policy_zone(policy, truth->area)};
    }
}

/* Most detections match nothing, and are finished here. */
static void write_unmatched(fm_matcher *matcher, const fm_scene *scene, fm_match_output *output)
{
    const fm_policy *policy = matcher->policy;
    const fm_scene_object *detections = scene->detections.objects.at;
    const size_t count = scene->detections.objects.count;
    for (size_t i = 0; i < count; i++) {
        const uint32_t class_index = detections[i].class_index;
        const uint32_t level = fm_policy_level(policy, matcher->rank[class_index]++);
        const uint32_t zone = fm_policy_zone(policy, detections[i].area);
        output->rows[i] =
            (fm_match_row){detections[i].score, class_index,
                           fm_outcome_unmatched(policy, fm_outcome_head(level, false), zone)};
    }
    for (size_t i = 0; i < count; i++)
        matcher->rank[detections[i].class_index] = 0;
    for (size_t i = 0; output->pairs && i < count; i++)
        output->pairs[i] = (fm_match_pair){detections[i].object, FM_NONE};
}

static uint32_t size_flags(const fm_scene *scene)
{
    const bool occupied = scene->truths.objects.count + scene->detections.objects.count > 0;
    if ((occupied && !scene->joined.in_pixels) || (scene->truths.flags & FM_OBJECT_POINT))
        return FM_MATCHED_WITHOUT_SIZES | FM_MATCHED_WITHOUT_TRUE_SIZES;
    return scene->detections.flags & FM_OBJECT_POINT ? FM_MATCHED_WITHOUT_SIZES : 0;
}

fm_status fm_matcher_run(fm_matcher *matcher, fm_scene *scene, fm_match_output *output,
                         fm_error *err)
{
    const fm_policy *policy = matcher->policy;
    if (!matcher->rank)
        matcher->rank = fm_alloc_zeroed(matcher->classes, sizeof *matcher->rank);
    FM_TRY(fm_allocated(matcher->rank, err));
    FM_TRY(fm_candidates_begin(matcher->context, &matcher->candidates, policy, scene, false, err));
    write_truths(policy, scene, output->truths);
    write_unmatched(matcher, scene, output);

    const bool unscored = scene->detections.objects.count > 0 && isinf(output->rows[0].score);
    const bool optimal = policy->assignment == FM_ASSIGN_OPTIMAL ||
                         (policy->assignment == FM_ASSIGN_AUTO && unscored);
    output->flags = size_flags(scene) | (optimal || unscored ? FM_MATCHED_WITHOUT_RANKS : 0U);

    if (!fm_candidates_remain(&matcher->candidates))
        return FM_OK;
    return optimal ? fm_match_optimally(matcher, scene, output, err)
                   : fm_match_by_score(matcher, scene, output, err);
}

void fm_matcher_release(fm_matcher *matcher)
{
    fm_candidates_release(&matcher->candidates);
    fm_assign_release(&matcher->assign_scratch);
    fm_free(matcher->rank);
    fm_free(matcher->lanes.at);
    fm_free(matcher->eligible.at);
    fm_free(matcher->assigned.at);
    *matcher = (fm_matcher){0};
}
