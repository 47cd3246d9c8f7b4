#include "stats/percentile.h"

#include <math.h>
#include <stdlib.h>

#include <fruitmetrics/stats.h>

static int rising(const void *left, const void *right)
{
    const double a = *(const double *)left;
    const double b = *(const double *)right;
    return (a > b) - (a < b);
}

/* Between the two nearest ranks. */
static double quantile(const double *sorted, size_t count, double share)
{
    const double rank = share * (double)(count - 1);
    const size_t below = (size_t)rank;
    const double step = below + 1 < count ? sorted[below + 1] - sorted[below] : 0;
    return sorted[below] + step * (rank - (double)below);
}

fm_interval fm_percentile_interval(double *draws, size_t count, size_t clusters, double level)
{
    size_t defined = 0;
    for (size_t i = 0; i < count; i++) {
        if (!isnan(draws[i]))
            draws[defined++] = draws[i];
    }
    if (clusters < 2 || defined < 2)
        return (fm_interval){NAN, NAN};
    qsort(draws, defined, sizeof *draws, rising);

    const double n = (double)clusters;
    const double z = sqrt(n / (n - 1)) * fm_student_quantile((1 + level) / 2, n - 1);
    const double tail = erfc(z * M_SQRT1_2) / 2;
    return (fm_interval){quantile(draws, defined, tail), quantile(draws, defined, 1 - tail)};
}
