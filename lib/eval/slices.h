#ifndef FM_EVAL_SLICES_H
#define FM_EVAL_SLICES_H

#include <fruitmetrics/analysis.h>

#include "base/strings.h"
#include "eval/cohort.h"

struct fm_slices {
    char *by;
    FM_VECTOR(fm_slice_result) rows; /* Each owns its name. */
};

/* What the ways of slicing share while they run. */
typedef struct fm_slicing {
    const fm_result *result;
    fm_slices *slices;
    fm_cohort cohort;
} fm_slicing;

/* Adds the slice that the cohort holds, without AP, and empties the cohort. NULL if memory is
 * short. */
fm_slice_result *fm_slicing_add(fm_slicing *slicing, const char *name);

/* slices_of_objects.c. These are false if memory is short. */
bool fm_slice_by_class(fm_slicing *slicing);
bool fm_slice_by_size(fm_slicing *slicing);
bool fm_slice_by_attribute(fm_slicing *slicing, const fm_dataset *truth, uint32_t key);

/* slices_of_images.c: the groups that fm_groups_make() finds. */
fm_status fm_slice_by_groups(fm_context *context, fm_slicing *slicing, const char *group_by,
                             fm_error *err);

#endif
