#include "match/policy.h"

#include <math.h>

#include "base/memory.h"

/* COCO's bar for a threshold of 1, which rounding could keep equal boxes from reaching. */
#define HIGHEST_IOU_BAR (1 - 1e-10)

static bool is_looser(const fm_policy *policy, size_t a, size_t b)
{
    const double *threshold = policy->threshold;
    if (threshold[a] == threshold[b])
        return a < b;
    return (threshold[a] < threshold[b]) != (policy->match == FM_MATCH_CENTER);
}

static void set_bars(fm_policy *policy)
{
    const size_t words = policy->words;
    memset(policy->reached, 0, (policy->thresholds + 1) * words * sizeof *policy->reached);
    for (size_t t = 0; t < policy->thresholds; t++) {
        size_t place = 0;
        for (size_t other = 0; other < policy->thresholds; other++)
            place += is_looser(policy, other, t);

        const double threshold = policy->threshold[t];
        policy->bar[place] =
            policy->match == FM_MATCH_CENTER ? threshold : fmin(threshold, HIGHEST_IOU_BAR);
        for (size_t range = 0; range < policy->ranges; range++)
            fm_lane_set(&policy->reached[(place + 1) * words], fm_policy_lane(policy, t, range));
    }
    for (size_t i = words; i < (policy->thresholds + 1) * words; i++)
        policy->reached[i] |= policy->reached[i - words];
}

/* Keeps the edges sorted and distinct. No area is below 0 or infinite, so those need none. */
static void add_edge(fm_policy *policy, double edge)
{
    const size_t place = fm_policy_zone(policy, edge);
    if (edge <= 0 || isinf(edge) || (place > 0 && policy->edge[place - 1] == edge))
        return;
    memmove(&policy->edge[place + 1], &policy->edge[place], (policy->edges - place) * sizeof edge);
    policy->edge[place] = edge;
    policy->edges++;
}

static void set_zones(fm_policy *policy)
{
    policy->edges = 0;
    for (size_t range = 0; range < policy->ranges; range++) {
        add_edge(policy, policy->range[range].low);
        add_edge(policy, nextafter(policy->range[range].high, INFINITY));
    }

    memset(policy->outside, 0, (policy->edges + 1) * policy->words * sizeof *policy->outside);
    for (size_t zone = 0; zone <= policy->edges; zone++) {
        const double area = zone > 0 ? policy->edge[zone - 1] : 0;
        for (size_t range = 0; range < policy->ranges; range++) {
            const bool outside =
                area < policy->range[range].low || area > policy->range[range].high;
            for (size_t t = 0; outside && t < policy->thresholds; t++)
                fm_lane_set(&policy->outside[zone * policy->words],
                            fm_policy_lane(policy, t, range));
        }
    }
}

void fm_policy_finish(fm_policy *policy)
{
    policy->words = fm_pieces(policy->thresholds * policy->ranges, FM_LANE_BITS);
    set_bars(policy);
    set_zones(policy);
}
