/* The rules of matching, as data.
 *
 * Matching happens in lanes, one for each threshold and size range, and each lane matches on its
 * own. A lane is one bit, so that one pass of word operations settles 64 of them. */
#ifndef FM_MATCH_POLICY_H
#define FM_MATCH_POLICY_H

#include <fruitmetrics/eval.h>

enum {
    FM_LANE_BITS = 64,
    FM_POLICY_THRESHOLDS = FM_MOST_THRESHOLDS + 3, /* With 0.5, 0.75 and the operating one. */
    FM_MOST_WORDS = FM_POLICY_THRESHOLDS * FM_MOST_SIZE_RANGES / FM_LANE_BITS,
    FM_MOST_EDGES = 2 * FM_MOST_SIZE_RANGES,
    FM_MOST_ZONES = FM_MOST_EDGES + 1
};

typedef struct fm_policy {
    fm_match_kind match;
    fm_assignment assignment;
    bool relative;         /* Radii are multiples of the truth's size. */
    bool later_wins;       /* Of two equally close truths. */
    bool best_only;        /* A detection whose closest truth is taken tries no other. */
    bool inclusive_pixels; /* Widths and heights gain 1, as in VOC. */
    uint8_t ignored_flags; /* Truths with one of these fm_object_flag are neither hit nor missed. */

    size_t thresholds, operating;
    double threshold[FM_POLICY_THRESHOLDS];
    size_t ranges;
    fm_interval range[FM_MOST_SIZE_RANGES];
    size_t caps;
    uint32_t cap[FM_MOST_CAPS];

    /* The rest is derived by fm_policy_finish(). */
    size_t words;
    double bar[FM_POLICY_THRESHOLDS]; /* The thresholds, from the loosest. */
    size_t edges;                     /* The ranges cut the areas into zones, ... */
    double edge[FM_MOST_EDGES];       /* ... and each edge is the least area of the next zone. */
    uint64_t reached[(FM_POLICY_THRESHOLDS + 1) * FM_MOST_WORDS];
    uint64_t outside[FM_MOST_ZONES * FM_MOST_WORDS];
} fm_policy;

void fm_policy_finish(fm_policy *policy);

static inline size_t fm_policy_lane(const fm_policy *policy, size_t threshold, size_t range)
{
    return range * policy->thresholds + threshold;
}

static inline bool fm_lane_is_set(const uint64_t *lanes, size_t lane)
{
    return lanes[lane / FM_LANE_BITS] >> (lane % FM_LANE_BITS) & 1;
}

static inline void fm_lane_set(uint64_t *lanes, size_t lane)
{
    lanes[lane / FM_LANE_BITS] |= UINT64_C(1) << (lane % FM_LANE_BITS);
}

/* How many bars an IoU passes. */
static inline uint32_t fm_policy_reach(const fm_policy *policy, double iou)
{
    uint32_t reach = 0;
    for (size_t i = 0; i < policy->thresholds; i++)
        reach += iou >= policy->bar[i];
    return reach;
}

/* The lanes of the first `reach` bars. */
static inline const uint64_t *fm_policy_reached(const fm_policy *policy, size_t reach)
{
    return &policy->reached[reach * policy->words];
}

static inline uint32_t fm_policy_zone(const fm_policy *policy, double area)
{
    uint32_t zone = 0;
    for (size_t i = 0; i < policy->edges; i++)
        zone += area >= policy->edge[i];
    return zone;
}

/* The lanes whose range leaves a zone out. */
static inline const uint64_t *fm_policy_outside(const fm_policy *policy, size_t zone)
{
    return &policy->outside[zone * policy->words];
}

/* How many caps drop the detection at this rank, from 0, in its image and class. */
static inline uint32_t fm_policy_level(const fm_policy *policy, uint32_t rank)
{
    uint32_t level = 0;
    for (size_t i = 0; i < policy->caps; i++)
        level += rank >= policy->cap[i];
    return level;
}

#endif
