/* The pairs of a scene that might match, and how close they are. */
#ifndef FM_MATCH_CANDIDATES_H
#define FM_MATCH_CANDIDATES_H

#include "geometry/index.h"
#include "match/similarity.h"

/* One thread's work space, for one policy. Empty when zeroed. */
typedef struct fm_candidates {
    /* The current batch of pairs that pass the loosest bar, in rising probe (detection). The pairs
     * of one detection are all in one batch. */
    FM_VECTOR(fm_meeting) pairs;
    FM_VECTOR(fm_closeness) closeness;

    const fm_policy *policy;
    const fm_scene *scene;
    const fm_similarity *similarity;
    const fm_search_kernels *kernels;
    void *state;
    FM_VECTOR(fm_bounds) bounds; /* The truths', then the detections'. */
    fm_index index;
    size_t next; /* The first detection of the next batch. */
} fm_candidates;

fm_status fm_candidates_begin(const fm_context *context, fm_candidates *candidates,
                              const fm_policy *policy, fm_scene *scene, bool across_classes,
                              fm_error *err);

static inline bool fm_candidates_remain(const fm_candidates *candidates)
{
    return candidates->next < candidates->scene->detections.objects.count;
}

/* Replaces the batch with the next, of about `enough` pairs. */
fm_status fm_candidates_next(fm_candidates *candidates, size_t enough, fm_error *err);

/* Where the pairs of one detection, which begin at `first`, end. */
static inline size_t fm_candidates_run_end(const fm_candidates *candidates, size_t first)
{
    const fm_meeting *pairs = candidates->pairs.at;
    size_t past = first + 1;
    while (past < candidates->pairs.count && pairs[past].probe == pairs[first].probe)
        past++;
    return past;
}

void fm_candidates_release(fm_candidates *candidates);

#endif
