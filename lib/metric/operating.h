/* Counting verdicts at the operating point, where no cap applies. */
#ifndef FM_METRIC_OPERATING_H
#define FM_METRIC_OPERATING_H

#include <fruitmetrics/result.h>

#include "match/table.h"

typedef struct fm_verdict_counts {
    size_t truths; /* Those that count. */
    size_t tp, fp, duplicates;
} fm_verdict_counts;

/* Images and classes are the table's. */
typedef struct fm_operating {
    fm_verdict_counts *by_image, *by_class;
    size_t *kept;   /* For each outcome, the kept detections that had it. */
    size_t *truths; /* [class][range] */
} fm_operating;

/* `conf` has the least score for each class. Release it after a failure too. */
bool fm_operating_count(const fm_match_table *table, const double *conf, fm_operating *operating);
void fm_operating_release(fm_operating *operating);

/* The counts at any threshold and size range, over all classes. */
fm_verdict_counts fm_operating_lane(const fm_match_table *table, const fm_operating *operating,
                                    size_t threshold, size_t range);

/* Adds `times` detections with one outcome. */
static inline void fm_verdict_counts_add(fm_verdict_counts *counts, const fm_outcomes *outcomes,
                                         size_t outcome, size_t lane, size_t times)
{
    const fm_verdict verdict = fm_outcome_verdict(outcomes, outcome, lane);
    const size_t false_times = times * (verdict == FM_FALSE_POSITIVE);
    counts->tp += times * (verdict == FM_TRUE_POSITIVE);
    counts->fp += false_times;
    counts->duplicates += false_times * fm_outcome_is_duplicate(outcomes, outcome);
}

static inline fm_verdict_counts fm_verdict_counts_sum(fm_verdict_counts a, fm_verdict_counts b)
{
    return (fm_verdict_counts){a.truths + b.truths, a.tp + b.tp, a.fp + b.fp,
                               a.duplicates + b.duplicates};
}

fm_tallies fm_tallies_of(fm_verdict_counts counts);

#define FM_NO_TALLIES ((fm_tallies){NAN, NAN, NAN, NAN, NAN, NAN, NAN})

#endif
