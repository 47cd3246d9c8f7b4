/* The inside of a harvest estimate. */
#ifndef FM_COUNT_YIELD_H
#define FM_COUNT_YIELD_H

#include "count/calibration.h"
#include "stats/fit.h"

enum { FM_LEAST_SAMPLE = 3 };

/* The fruit, or the kilograms, of the calibration's trees against their machine counts. */
typedef struct fm_yield_model {
    size_t count;
    double *x, *y;  /* `x` holds the memory of both, and room to work in. */
    uint32_t *tree; /* Each pair's index in the calibration. */
    bool fitted;    /* If so, the rest is set. */
    fm_fit fit;
    fm_log_fit log_fit;
    double t, log_t; /* The quantiles of the two fits' intervals. */
} fm_yield_model;

/* What a tree, row or block is made of, as far as one quantity goes. */
typedef struct fm_share {
    size_t known; /* Trees that were counted, or weighed, by hand. */
    double known_sum;
    double other_machine; /* The machine's count on the other trees. */
} fm_share;

typedef struct fm_portion {
    size_t trees;
    double machine;
    fm_share shares[FM_QUANTITIES];
} fm_portion;

struct fm_yield {
    fm_trees trees;
    fm_yield_options options; /* Without its text. */
    bool own_sample;          /* The calibration's trees are among `trees`. */
    fm_yield_model models[FM_QUANTITIES];
    fm_portion whole;
    fm_portion *portions[FM_UNIT_BLOCK + 1];
    fm_yield_summary summary;
};

/* The quantity that was calibrated first of all: fruit, unless trees were only weighed. */
static inline fm_quantity fm_yield_quantity(const fm_yield *yield)
{
    return yield->models[FM_FRUIT].fitted ? FM_FRUIT : FM_KG;
}

/* Refuses, or with `carry_over` notes, a calibration of another block or season. */
fm_status fm_yield_check_origin(fm_context *context, const fm_yield *yield,
                                const fm_calibration *calibration, const fm_yield_options *options,
                                fm_error *err);

/* Notes the ways in which the hand-counted trees may not stand for the rest. */
fm_status fm_yield_note_doubts(fm_context *context, const fm_yield *yield,
                               const fm_calibration *calibration, fm_error *err);

#endif
