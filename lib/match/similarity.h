/* A similarity says how alike a detection and a truth are. The matcher never builds a matrix: it
 * asks for bounds, finds the pairs whose bounds meet, and has only those measured. */
#ifndef FM_MATCH_SIMILARITY_H
#define FM_MATCH_SIMILARITY_H

#include "kernel/search.h"
#include "match/policy.h"
#include "match/scene.h"

typedef struct fm_closeness {
    double value;   /* Higher is better: an IoU, or a distance negated. */
    uint32_t reach; /* How many of the policy's bars the pair passes. */
} fm_closeness;

typedef struct fm_similarity {
    /* Begins a scene: refuses what it cannot compare, and gives each truth and detection bounds
     * that meet whenever the pair could pass the loosest bar, with its class as their kind. It may
     * correct the objects' boxes and areas. `*state` belongs to one thread, and starts as NULL. */
    fm_status (*begin)(const fm_context *context, const fm_policy *policy, fm_scene *scene,
                       void **state, fm_bounds *truths, fm_bounds *detections, fm_error *err);

    /* Measures pairs, whose probe is a detection of the scene and whose item a truth. They come in
     * rising probe, in one call or several. */
    fm_status (*measure)(const fm_policy *policy, const fm_scene *scene, void *state,
                         const fm_meeting *pairs, size_t count, fm_closeness *closeness,
                         fm_error *err);

    void (*release)(void *state); /* NULL if it keeps no state. */
} fm_similarity;

extern const fm_similarity fm_similarity_box, fm_similarity_mask, fm_similarity_center;

static inline fm_bounds fm_bounds_of(fm_box box, uint32_t kind)
{
    return (fm_bounds){(float)box.x, (float)box.y, (float)(box.x + box.w), (float)(box.y + box.h),
                       kind};
}

#endif
