/* What became of a detection in every lane. Few outcomes are distinct, even among millions of
 * detections, so each is kept once and a row holds only its number. */
#ifndef FM_MATCH_OUTCOMES_H
#define FM_MATCH_OUTCOMES_H

#include "base/map.h"
#include "base/memory.h"
#include "match/policy.h"

typedef enum fm_verdict { FM_FALSE_POSITIVE, FM_TRUE_POSITIVE, FM_IGNORED, FM_VERDICTS } fm_verdict;

/* An outcome is a head word, then its hit lanes, then its ignored lanes; no lane is both. The head
 * is twice the fm_policy_level(), plus 1 for a duplicate at the operating point. */
enum { FM_MOST_OUTCOME_WORDS = 1 + 2 * FM_MOST_WORDS };

typedef struct fm_outcomes {
    size_t words, count;
    size_t unmatched; /* The first so many are those of fm_outcome_unmatched(). */
    FM_VECTOR(uint64_t) bits;
    fm_map by_hash;
} fm_outcomes;

/* Starts with the outcomes of unmatched detections. Release it after a failure too. */
bool fm_outcomes_start(fm_outcomes *outcomes, const fm_policy *policy);
void fm_outcomes_release(fm_outcomes *outcomes);

/* The outcome's number, new or old; FM_NONE if memory is short. */
uint32_t fm_outcomes_add(fm_outcomes *outcomes, const uint64_t *outcome);

/* Adds those of `other`, and gives their numbers here by their numbers there. fm_free() it. */
uint32_t *fm_outcomes_absorb(fm_outcomes *outcomes, const fm_outcomes *other);

static inline uint32_t fm_outcome_head(uint32_t level, bool duplicate)
{
    return 2 * level + duplicate;
}

/* The number of an unmatched detection's outcome, which is the same in every set. */
static inline uint32_t fm_outcome_unmatched(const fm_policy *policy, uint32_t head, uint32_t zone)
{
    return head * (uint32_t)(policy->edges + 1) + zone;
}

static inline size_t fm_outcome_words(const fm_outcomes *outcomes)
{
    return 1 + 2 * outcomes->words;
}

static inline const uint64_t *fm_outcome_at(const fm_outcomes *outcomes, size_t number)
{
    return &outcomes->bits.at[number * fm_outcome_words(outcomes)];
}

/* The detection is within cap c if its level is at most c. */
static inline size_t fm_outcome_level(const fm_outcomes *outcomes, size_t number)
{
    return (size_t)(fm_outcome_at(outcomes, number)[0] / 2);
}

static inline bool fm_outcome_is_duplicate(const fm_outcomes *outcomes, size_t number)
{
    return fm_outcome_at(outcomes, number)[0] & 1;
}

static inline fm_verdict fm_outcome_verdict(const fm_outcomes *outcomes, size_t number, size_t lane)
{
    const uint64_t *hit = fm_outcome_at(outcomes, number) + 1;
    return (fm_verdict)(fm_lane_is_set(hit, lane) +
                        2 * fm_lane_is_set(hit + outcomes->words, lane));
}

#endif
