/* The loops here write every candidate and advance only past the wanted ones. Hits and misses
 * alternate at random, and a branch on them would be mispredicted. */
#include "metric/trace.h"

#include <float.h>

void fm_trace_roles(const fm_match_table *table, size_t range, size_t cap, uint8_t *roles)
{
    const fm_policy *policy = &table->policy;
    const fm_outcomes *outcomes = &table->outcomes;
    uint64_t lanes[FM_MOST_WORDS] = {0};
    for (size_t t = 0; t < policy->thresholds; t++)
        fm_lane_set(lanes, fm_policy_lane(policy, t, range));

    for (size_t i = 0; i < outcomes->count; i++) {
        const uint64_t *hit = fm_outcome_at(outcomes, i) + 1;
        const uint64_t *ignored = hit + policy->words;
        uint64_t judged = 0;
        uint64_t not_false = 0;
        for (size_t word = 0; word < policy->words; word++) {
            judged |= lanes[word] & ~ignored[word];
            not_false |= lanes[word] & (hit[word] | ignored[word]);
        }
        if (!judged || fm_outcome_level(outcomes, i) > cap)
            roles[i] = FM_ROLE_ABSENT;
        else
            roles[i] = not_false ? FM_ROLE_EVENT : FM_ROLE_PLAIN;
    }
}

uint8_t *fm_trace_verdicts(const fm_outcomes *outcomes, size_t lane)
{
    uint8_t *verdicts = fm_alloc(outcomes->count, sizeof *verdicts);
    for (size_t i = 0; verdicts && i < outcomes->count; i++)
        verdicts[i] = (uint8_t)fm_outcome_verdict(outcomes, i, lane);
    return verdicts;
}

bool fm_trace_sift(fm_trace *trace, fm_ranked ranked, const uint8_t *roles)
{
    if (!FM_RESERVE(trace->events, ranked.count + 1))
        return false;
    fm_event *next = trace->events.at;
    uint32_t plain = 0;
    for (uint32_t i = 0; i < ranked.count; i++) {
        const uint32_t outcome = ranked.items[i].tag;
        const uint8_t role = roles[outcome];
        *next = (fm_event){i, plain, outcome};
        next += role == FM_ROLE_EVENT;
        plain += role == FM_ROLE_PLAIN;
    }
    trace->events.count = (size_t)(next - trace->events.at);
    trace->plain = plain;
    return true;
}

bool fm_trace_hits(fm_trace *trace, const fm_outcomes *outcomes, size_t lane)
{
    const size_t count = trace->events.count;
    if (!FM_RESERVE(trace->hits, count + 1))
        return false;

    const fm_outcomes view = *outcomes;
    const fm_event *events = trace->events.at;
    fm_hit *next = trace->hits.at;
    uint32_t judged_events = 0;
    for (size_t i = 0; i < count; i++) {
        const uint64_t *hit = fm_outcome_at(&view, events[i].outcome) + 1;
        judged_events += !fm_lane_is_set(hit + view.words, lane);
        *next = (fm_hit){events[i].position, events[i].plain + judged_events};
        next += fm_lane_is_set(hit, lane);
    }
    trace->hits.count = (size_t)(next - trace->hits.at);
    trace->judged = trace->plain + judged_events;
    return true;
}

static bool make_room(fm_trace *trace, size_t count, size_t columns, fm_points *points)
{
    if (!FM_RESERVE(trace->numbers, columns * count + 1))
        return false;
    *points = (fm_points){trace->numbers.at, trace->numbers.at + count, 0};
    return true;
}

static inline void add_point(fm_points *points, double hits, double judged, double truths)
{
    points->recall[points->count] = hits / truths;
    points->precision[points->count++] = hits / judged;
}

bool fm_trace_points(fm_trace *trace, size_t truths, bool sloped, fm_points *points)
{
    const uint32_t hits = (uint32_t)trace->hits.count;
    fm_points made;
    if (!make_room(trace, sloped ? 2 * (size_t)hits + 1 : hits, 2, &made))
        return false;

    uint32_t judged = 0;
    for (uint32_t i = 0; i < hits; i++) {
        const uint32_t next = trace->hits.at[i].judged;
        if (sloped && next > judged + 1)
            add_point(&made, i, next - 1, (double)truths);
        judged = next;
        /* COCO's guard against 0 / 0, which shows in the last bit of the first point. */
        add_point(&made, i + 1, judged + DBL_EPSILON, (double)truths);
    }
    if (sloped && trace->judged > judged)
        add_point(&made, hits, trace->judged, (double)truths);
    *points = made;
    return true;
}

bool fm_trace_raw(fm_trace *trace, fm_ranked ranked, const uint8_t *verdicts, size_t truths,
                  fm_points *points, double **scores)
{
    const size_t most = scores ? ranked.count : fm_min(ranked.count, 2 * truths);
    fm_points made;
    if (!make_room(trace, most, scores ? 3 : 2, &made))
        return false;
    double *score = made.precision + most;

    uint32_t hits = 0, judged = 0;           /* So far. */
    uint32_t last_hits = 0, last_judged = 0; /* At the end of the score before. */
    uint32_t drawn_judged = 0;               /* At the last point that was kept. */
    for (size_t i = 0; i < ranked.count; i++) {
        const uint8_t verdict = verdicts[ranked.items[i].tag];
        hits += verdict == FM_TRUE_POSITIVE;
        judged += verdict != FM_IGNORED;
        if (i + 1 < ranked.count && ranked.items[i + 1].key == ranked.items[i].key)
            continue;

        if (scores ? judged > last_judged : hits > last_hits) {
            if (last_judged > drawn_judged)
                add_point(&made, last_hits, last_judged, (double)truths);
            if (scores)
                score[made.count] = fm_value_of_falling_key(ranked.items[i].key);
            add_point(&made, hits, judged, (double)truths);
            drawn_judged = judged;
        }
        last_hits = hits;
        last_judged = judged;
    }
    *points = made;
    if (scores)
        *scores = score;
    return true;
}

void fm_trace_release(fm_trace *trace)
{
    fm_free(trace->events.at);
    fm_free(trace->hits.at);
    fm_free(trace->numbers.at);
    *trace = (fm_trace){0};
}
