#include "metric/ap.h"

#include <math.h>

#include "base/error.h"
#include "base/memory.h"

/* NumPy adds blocks of up to 128 values in eight interleaved sums, and halves longer ones. */
enum { PARTIAL_SUMS = 8, BLOCK = 128 };

static double pairwise_sum(const double *values, size_t count)
{
    if (count > BLOCK) {
        const size_t half = count / 2 - count / 2 % PARTIAL_SUMS;
        return pairwise_sum(values, half) + pairwise_sum(values + half, count - half);
    }

    double part[PARTIAL_SUMS] = {0};
    size_t i = 0;
    for (; i + PARTIAL_SUMS <= count; i += PARTIAL_SUMS) {
        for (size_t j = 0; j < PARTIAL_SUMS; j++)
            part[j] += values[i + j];
    }
    double sum =
        ((part[0] + part[1]) + (part[2] + part[3])) + ((part[4] + part[5]) + (part[6] + part[7]));
    for (; i < count; i++)
        sum += values[i];
    return sum;
}

double fm_ap_mean(const double *values, size_t count)
{
    return count > 0 ? pairwise_sum(values, count) / (double)count : NAN;
}

size_t fm_ap_usual_steps(fm_interpolation interpolation, double steps[FM_MOST_USUAL_STEPS])
{
    /* A multiple of the step, as in NumPy's linspace: 35 * 0.01 is a little more than 35 / 100. */
    const size_t last = interpolation == FM_AP_11_POINT ? 10 : 100;
    for (size_t i = 0; i <= last; i++)
        steps[i] = (double)i * (1 / (double)last);
    return last + 1;
}

static double higher(double a, double b)
{
    return a > b ? a : b;
}

void fm_ap_sample(fm_points points, const double *steps, size_t count, double *samples,
                  size_t *first)
{
    size_t point = points.count;
    double highest = 0;
    for (size_t step = count; step-- > 0;) {
        for (; point > 0 && points.recall[point - 1] >= steps[step]; point--)
            highest = higher(highest, points.precision[point - 1]);
        samples[step] = highest;
        if (first)
            first[step] = point;
    }
}

static void take_envelope(fm_points points)
{
    for (size_t i = points.count - 1; i > 0; i--)
        points.precision[i - 1] = higher(points.precision[i - 1], points.precision[i]);
}

static double area_under(fm_points points, bool sloped)
{
    double area = 0;
    double recall = 0;
    double precision = 1;
    for (size_t i = 0; i < points.count; i++) {
        const double height = sloped ? (precision + points.precision[i]) / 2 : points.precision[i];
        area += (points.recall[i] - recall) * height;
        recall = points.recall[i];
        precision = points.precision[i];
    }
    return area;
}

/* The height at `x` of the line from (0, 1) through the points, of which `passed` are at or left of
 * it. Past the last point it is 0, or falls to (1, 0). */
static double height_at(fm_points points, size_t passed, double x, bool to_corner)
{
    const bool past_end = passed == points.count;
    if (past_end && (!to_corner || x >= 1))
        return 0;
    const double left_x = passed > 0 ? points.recall[passed - 1] : 0;
    const double left_y = passed > 0 ? points.precision[passed - 1] : 1;
    const double right_x = past_end ? 1 : points.recall[passed];
    const double right_y = past_end ? 0 : points.precision[passed];
    return (right_y - left_y) / (right_x - left_x) * (x - left_x) + left_y;
}

static double area_under_resampled(fm_points points, bool to_corner)
{
    double recall[FM_MOST_USUAL_STEPS];
    double precision[FM_MOST_USUAL_STEPS];
    const fm_points resampled = {recall, precision, fm_ap_usual_steps(FM_AP_101_POINT, recall)};
    size_t passed = 0;
    for (size_t i = 0; i < resampled.count; i++) {
        while (passed < points.count && points.recall[passed] <= recall[i])
            passed++;
        precision[i] = height_at(points, passed, recall[i], to_corner);
    }
    return area_under(resampled, true);
}

double fm_ap_area(fm_points points, fm_interpolation interpolation)
{
    if (points.count == 0)
        return 0;
    if (interpolation == FM_AP_TRAPEZOID)
        return area_under(points, true);
    take_envelope(points);
    if (interpolation == FM_AP_ALL_POINT)
        return area_under(points, false);
    return area_under_resampled(points, interpolation == FM_AP_ULTRALYTICS_8_3);
}

double fm_ap_of(fm_points points, const fm_ap_rule *rule, double *samples)
{
    if (!fm_ap_is_sampled(rule->interpolation))
        return fm_ap_area(points, rule->interpolation);
    fm_ap_sample(points, rule->steps, rule->step_count, samples, NULL);
    return fm_ap_mean(samples, rule->step_count);
}

static fm_status check_points(const double *recall, const double *precision, size_t count,
                              fm_error *err)
{
    for (size_t i = 0; i < count; i++) {
        if (!(recall[i] >= 0 && recall[i] <= 1 && precision[i] >= 0 && precision[i] <= 1))
            return fm_refuse(err, FM_NOWHERE,
                             "point %zu has recall %g and precision %g; both must be from 0 to 1",
                             i, recall[i], precision[i]);
        if (i > 0 && recall[i] < recall[i - 1])
            return fm_refuse(err, FM_NOWHERE,
                             "recall falls at point %zu; order the points by falling score", i);
    }
    return FM_OK;
}

fm_status fm_average_precision(const double *recall, const double *precision, size_t count,
                               fm_interpolation interpolation, double *ap, fm_error *err)
{
    if (interpolation > FM_AP_TRAPEZOID)
        return fm_fail(err, FM_ERROR_ARGUMENT, "%d is no fm_interpolation", (int)interpolation);
    FM_TRY(check_points(recall, precision, count, err));

    double *copy = fm_alloc(count, 2 * sizeof *copy);
    FM_TRY(fm_allocated(copy, err));
    const fm_points points = {copy, copy + count, count};
    for (size_t i = 0; i < count; i++) {
        points.recall[i] = recall[i];
        points.precision[i] = precision[i];
    }

    double steps[FM_MOST_USUAL_STEPS];
    double samples[FM_MOST_USUAL_STEPS];
    const fm_ap_rule rule = {interpolation, steps, fm_ap_usual_steps(interpolation, steps)};
    *ap = fm_ap_of(points, &rule, samples);
    fm_free(copy);
    return FM_OK;
}
