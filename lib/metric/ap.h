/* Average precision from the points of a curve, which come in falling score. */
#ifndef FM_METRIC_AP_H
#define FM_METRIC_AP_H

#include <fruitmetrics/curve.h>

enum { FM_MOST_USUAL_STEPS = 101 };

typedef struct fm_points {
    double *recall, *precision;
    size_t count;
} fm_points;

typedef struct fm_ap_rule {
    fm_interpolation interpolation;
    const double *steps; /* The recalls at which precision is sampled. */
    size_t step_count;
} fm_ap_rule;

/* Writes the recalls at which an interpolation samples, or is plotted; gives how many. */
size_t fm_ap_usual_steps(fm_interpolation interpolation, double steps[FM_MOST_USUAL_STEPS]);

/* Whether AP is the mean of the samples. */
static inline bool fm_ap_is_sampled(fm_interpolation interpolation)
{
    return interpolation == FM_AP_101_POINT || interpolation == FM_AP_11_POINT;
}

/* Whether AP depends on points where recall does not rise. */
static inline bool fm_ap_is_sloped(fm_interpolation interpolation)
{
    return interpolation >= FM_AP_ULTRALYTICS;
}

/* Gives each step the highest precision at that recall or beyond, or 0 if it is never reached, and
 * unless `first` is NULL the first point that reaches it, or the number of points. */
void fm_ap_sample(fm_points points, const double *steps, size_t count, double *samples,
                  size_t *first);

/* These may replace the precisions with their envelope. The first is for an interpolation that is
 * not sampled, and the second for any, with room for its samples. */
double fm_ap_area(fm_points points, fm_interpolation interpolation);
double fm_ap_of(fm_points points, const fm_ap_rule *rule, double *samples);

/* The mean in the order of additions of NumPy 2.3, which the last bits of COCO's figures depend
 * on. NaN for no values. */
double fm_ap_mean(const double *values, size_t count);

#endif
