/* A calibration keeps the pairs themselves, so that every method and level can be fitted later. */
#ifndef FM_COUNT_CALIBRATION_H
#define FM_COUNT_CALIBRATION_H

#include <fruitmetrics/harvest.h>

#include "base/context.h"
#include "count/trees.h"

/* What is known of a tree besides its machine count. */
typedef enum fm_quantity { FM_FRUIT, FM_KG, FM_QUANTITIES } fm_quantity;

/* Empty when zeroed. */
struct fm_calibration {
    fm_trees hand;             /* The trees that were counted or weighed, with their blocks. */
    FM_VECTOR(double) machine; /* For each of them. */
    char *season;              /* NULL if it is not known. */
};

/* `hand` has a count, a weight or both. */
fm_status fm_calibration_add(fm_calibration *calibration, fm_tree hand, double machine,
                             fm_error *err);

/* The defaults, overlaid with the caller's options and checked. */
fm_status fm_yield_options_settle(const fm_yield_options *given, fm_yield_options *options,
                                  fm_error *err);
fm_status fm_require_level(double level, fm_error *err);

static inline double fm_tree_quantity(fm_tree tree, fm_quantity quantity)
{
    return quantity == FM_FRUIT ? tree.count : tree.kg;
}

/* A tree's block: its table's word, or else the option's. Empty if neither says. */
static inline const char *fm_block_or(const char *block, const fm_yield_options *options)
{
    return *block || !options->block ? block : options->block;
}

#endif
