/* Matching by score. In each lane, the detections come in falling score, and each takes the closest
 * truth that passes the lane's bar and is still free. Any truth that counts in the lane goes before
 * every ignored one. A truth ignored for its flags is never used up; one ignored for its size is.
 */
#include "match/matcher.h"

enum { BATCH_PAIRS = 1024 };

/* One detection's pairs. */
typedef struct choices {
    const fm_meeting *pairs;
    const fm_closeness *closeness;
    size_t count;
} choices;

/* What the lanes of one word have to go by. */
typedef struct word_view {
    const fm_policy *policy;
    const fm_truth_row *truths;
    size_t word;
    uint64_t *taken;    /* For each truth. */
    uint64_t operating; /* The operating lane, if it is in this word. */
    uint32_t partner;   /* The truth that was taken there. */
} word_view;

static bool is_closer(const fm_policy *policy, const choices *all, size_t a, size_t b)
{
    if (all->closeness[a].value != all->closeness[b].value)
        return all->closeness[a].value > all->closeness[b].value;
    return (all->pairs[a].item > all->pairs[b].item) == policy->later_wins;
}

static choices closest_only(const fm_policy *policy, choices all)
{
    size_t best = 0;
    for (size_t i = 1; i < all.count; i++)
        best = is_closer(policy, &all, i, best) ? i : best;
    return (choices){all.pairs + best, all.closeness + best, 1};
}

static inline uint64_t reached_lanes(const word_view *view, const choices *all, size_t i)
{
    return fm_policy_reached(view->policy, all->closeness[i].reach)[view->word];
}

static inline uint64_t ignored_lanes(const word_view *view, uint32_t truth)
{
    const uint32_t zone = view->truths[truth].zone;
    return zone == FM_NONE ? UINT64_MAX : fm_policy_outside(view->policy, zone)[view->word];
}

static inline void take(word_view *view, uint32_t truth, uint64_t lanes)
{
    view->taken[truth] |= view->truths[truth].zone == FM_NONE ? 0 : lanes;
    view->partner = lanes & view->operating ? truth : view->partner;
}

/* Gives each open lane to its closest free truth among those that count there, or among those that
 * do not. Each round settles all the lanes of one truth, and one round is usually enough. */
static inline uint64_t settle(word_view *view, const choices *all, uint64_t open, bool counting)
{
    uint64_t settled = 0;
    while (open) {
        size_t best = 0;
        uint64_t best_lanes = 0;
        uint64_t any_lanes = 0;
        for (size_t i = 0; i < all->count; i++) {
            const uint32_t truth = all->pairs[i].item;
            const uint64_t ignored = ignored_lanes(view, truth);
            const uint64_t lanes = open & reached_lanes(view, all, i) & ~view->taken[truth] &
                                   (counting ? ~ignored : ignored);
            if (lanes && (!best_lanes || is_closer(view->policy, all, i, best))) {
                best = i;
                best_lanes = lanes;
            }
            any_lanes |= lanes;
        }
        take(view, all->pairs[best].item, best_lanes);
        settled |= best_lanes;
        open = any_lanes & ~best_lanes;
    }
    return settled;
}

static bool match_detection(fm_matcher *matcher, const fm_scene *scene, choices all,
                            fm_match_output *output)
{
    const fm_policy *policy = matcher->policy;
    const size_t words = policy->words;
    const uint32_t detection = all.pairs[0].probe;
    const uint64_t *unmatched = fm_outcome_at(output->outcomes, output->rows[detection].outcome);
    if (policy->best_only)
        all = closest_only(policy, all);

    uint64_t outcome[FM_MOST_OUTCOME_WORDS];
    outcome[0] = unmatched[0];
    word_view view = {.policy = policy, .truths = output->truths, .partner = FM_NONE};
    for (; view.word < words; view.word++) {
        const bool operates = view.word == policy->operating / FM_LANE_BITS;
        view.operating = (uint64_t)operates << (policy->operating % FM_LANE_BITS);
        view.taken = &matcher->lanes.at[view.word * scene->truths.objects.count];

        uint64_t reached = 0;
        for (size_t i = 0; i < all.count; i++)
            reached |= reached_lanes(&view, &all, i);
        const uint64_t hit = settle(&view, &all, reached, true);
        const uint64_t absorbed = settle(&view, &all, reached & ~hit, false);
        outcome[0] |= fm_outcome_head(0, reached & ~(hit | absorbed) & view.operating);
        outcome[1 + view.word] = hit;
        outcome[1 + words + view.word] = (unmatched[1 + words + view.word] & ~hit) | absorbed;
    }

    if (output->pairs && view.partner != FM_NONE)
        output->pairs[detection].truth = scene->truths.objects.at[view.partner].object;
    output->rows[detection].outcome = fm_outcomes_add(output->outcomes, outcome);
    return output->rows[detection].outcome != FM_NONE;
}

fm_status fm_match_by_score(fm_matcher *matcher, const fm_scene *scene, fm_match_output *output,
                            fm_error *err)
{
    const size_t words = scene->truths.objects.count * matcher->policy->words;
    FM_TRY(fm_allocated(FM_RESERVE(matcher->lanes, words), err));
    memset(matcher->lanes.at, 0, words * sizeof *matcher->lanes.at);

    fm_candidates *candidates = &matcher->candidates;
    while (fm_candidates_remain(candidates)) {
        FM_TRY(fm_candidates_next(candidates, BATCH_PAIRS, err));
        const fm_meeting *pairs = candidates->pairs.at;
        for (size_t i = 0; words > FM_MOST_CACHED_ITEMS && i < candidates->pairs.count; i++) {
            __builtin_prefetch(&output->truths[pairs[i].item]);
            __builtin_prefetch(&matcher->lanes.at[pairs[i].item]);
        }
        for (size_t first = 0, past = 0; first < candidates->pairs.count; first = past) {
            past = fm_candidates_run_end(candidates, first);
            const choices all = {pairs + first, candidates->closeness.at + first, past - first};
            FM_TRY(fm_allocated(match_detection(matcher, scene, all, output), err));
        }
    }
    return FM_OK;
}
