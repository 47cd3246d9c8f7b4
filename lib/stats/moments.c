#include "stats/moments.h"

/* Summed as offsets from the first value, so that the mean of a constant is that constant. */
static double mean_of(const double *values, size_t count)
{
    if (count == 0)
        return NAN;
    double offsets = 0;
    for (size_t i = 0; i < count; i++)
        offsets += values[i] - values[0];
    return values[0] + offsets / (double)count;
}

fm_moments fm_moments_of(const double *x, const double *y, size_t count)
{
    fm_moments moments = {(double)count, mean_of(x, count), mean_of(y, count), 0, 0, 0};
    for (size_t i = 0; i < count; i++) {
        const double dx = x[i] - moments.mean_x;
        const double dy = y[i] - moments.mean_y;
        moments.xx += dx * dx;
        moments.xy += dx * dy;
        moments.yy += dy * dy;
    }
    return moments;
}
