/* The percentile interval of a bootstrap. */
#ifndef FM_STATS_PERCENTILE_H
#define FM_STATS_PERCENTILE_H

#include <fruitmetrics/core.h>

/* The plain percentiles are too narrow for few clusters, just as the normal quantile is beside
 * Student's, so the tails are thinned to match (the "expanded" percentile interval). Draws that
 * are NaN are left out, and the rest reordered. NaN for fewer than two clusters or draws. */
fm_interval fm_percentile_interval(double *draws, size_t count, size_t clusters, double level);

#endif
