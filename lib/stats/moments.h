/* Means and sums of squares of paired values: what a least-squares line is made from. */
#ifndef FM_STATS_MOMENTS_H
#define FM_STATS_MOMENTS_H

#include <math.h>
#include <stddef.h>

typedef struct fm_moments {
    double count;
    double mean_x, mean_y;
    double xx, xy, yy; /* Sums of products about the means; exactly 0 for a constant. */
} fm_moments;

fm_moments fm_moments_of(const double *x, const double *y, size_t count);

/* NaN, rather than an infinity, where there is nothing to divide by. */
static inline double fm_quotient(double above, double below)
{
    return below != 0 ? above / below : NAN;
}

/* Of the line of y on x. */
static inline double fm_moments_slope(const fm_moments *moments)
{
    return fm_quotient(moments->xy, moments->xx);
}

/* The squared correlation. */
static inline double fm_moments_r2(const fm_moments *moments)
{
    const double r2 = fm_moments_slope(moments) * fm_quotient(moments->xy, moments->yy);
    return r2 > 1 ? 1 : r2;
}

#endif
