#include "metric/trace.h"

fm_trace fm_trace_start(const fm_context *context)
{
    const fm_cpu_level level = fm_context_cpu_level(context);
    return (fm_trace){.kernels = FM_KERNEL_PICK(curve, level)};
}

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

bool fm_trace_sift(fm_trace *trace, fm_ranked ranked, const uint8_t *roles)
{
    const size_t most = ranked.count;
    if (!FM_RESERVE(trace->event_room, 3 * most + 1))
        return false;
    uint32_t *room = trace->event_room.at;
    trace->events = (fm_events){room, room + most, room + 2 * most, 0, 0};
    trace->kernels->sift(ranked.items, ranked.count, roles, &trace->events);
    return true;
}

bool fm_trace_hits(fm_trace *trace, const uint8_t *verdicts)
{
    const size_t most = trace->events.count;
    if (!FM_RESERVE(trace->hit_room, 2 * most + 1))
        return false;
    trace->hits = (fm_hits){trace->hit_room.at, trace->hit_room.at + most, 0, 0};
    trace->kernels->find_hits(&trace->events, verdicts, &trace->hits);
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

/* Spreads the points out, from the last. Precision just before a hit is never above that at it, so
 * under the envelope the hit's own will do. */
static void add_slopes(const fm_hits *hits, double truths, fm_points *points)
{
    for (size_t i = hits->count; i-- > 0;) {
        points->recall[2 * i + 1] = points->recall[i];
        points->recall[2 * i] = (double)i / truths;
        points->precision[2 * i + 1] = points->precision[2 * i] = points->precision[i];
    }
    points->count = 2 * hits->count;
    if (hits->all_judged > 0)
        add_point(points, (double)hits->count, hits->all_judged, truths);
}

bool fm_trace_points(fm_trace *trace, size_t truths, bool sloped, fm_points *points)
{
    const size_t hits = trace->hits.count;
    if (!make_room(trace, sloped ? 2 * hits + 1 : hits, 2, points))
        return false;
    trace->kernels->plot_hits(&trace->hits, (double)truths, points->recall, points->precision);
    points->count = hits;
    if (sloped)
        add_slopes(&trace->hits, (double)truths, points);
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
    fm_free(trace->event_room.at);
    fm_free(trace->hit_room.at);
    fm_free(trace->numbers.at);
    *trace = (fm_trace){0};
}
