/* The one matcher: turns a scene into rows of a match table. */
#ifndef FM_MATCH_MATCHER_H
#define FM_MATCH_MATCHER_H

#include "geometry/assign.h"
#include "match/candidates.h"
#include "match/table.h"

/* Where a scene's rows go. */
typedef struct fm_match_output {
    fm_outcomes *outcomes;
    fm_match_row *rows;   /* One for each detection, in the scene's order. */
    fm_truth_row *truths; /* One for each truth. */
    fm_match_pair *pairs; /* One for each detection, or NULL. */
    uint32_t flags;       /* Set to the scene's fm_match_image_flag. */
} fm_match_output;

/* One thread's work space. Zero it, and set the first five fields. */
typedef struct fm_matcher {
    const fm_context *context;
    const fm_policy *policy;
    size_t classes;
    const double *conf; /* For each class, or NULL; the optimal rule passes over lower scores. */
    bool pairs_only;    /* No truth is ignored, and the rows' outcomes will not be read. */

    fm_candidates candidates;
    uint32_t *rank;            /* For each class, its detections so far in the scene. */
    FM_VECTOR(uint64_t) lanes; /* For each truth, where it is taken; or each detection's outcome. */
    FM_VECTOR(fm_assign_pair) eligible;
    FM_VECTOR(uint32_t) assigned;
    fm_assign_scratch assign_scratch;
} fm_matcher;

/* The scene may also be built by hand: it needs only its objects, with the detections in falling
 * score, each side's `flags`, and `joined.in_pixels`. */
fm_status fm_matcher_run(fm_matcher *matcher, fm_scene *scene, fm_match_output *output,
                         fm_error *err);
void fm_matcher_release(fm_matcher *matcher);

/* The two rules. Each row comes holding the outcome of its detection if it stays unmatched. */
fm_status fm_match_by_score(fm_matcher *matcher, const fm_scene *scene, fm_match_output *output,
                            fm_error *err);
fm_status fm_match_optimally(fm_matcher *matcher, const fm_scene *scene, fm_match_output *output,
                             fm_error *err);

#endif
