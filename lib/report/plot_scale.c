#include "report/plot_scale.h"

#include <math.h>

#define USUAL_TICKS 5.0
#define SLACK 1e-6 /* Of a step: what rounding may have added. */
#define LARGEST_PLAIN 1e7

static void include(fm_interval *extent, double value)
{
    *extent = (fm_interval){fmin(extent->low, value), fmax(extent->high, value)};
}

static void include_point(const fm_plot *plot, const fm_axis *axis, fm_mark mark,
                          const fm_plot_point *point, fm_interval *extent)
{
    const bool along_x = axis == &plot->x;
    const bool ranged =
        along_x ? mark == FM_MARK_BARS || mark == FM_MARK_RANGES : mark == FM_MARK_BAND;
    if (axis == &plot->shade) {
        include(extent, mark == FM_MARK_CELLS ? point->shade : NAN);
        return;
    }
    if (ranged) {
        include(extent, point->range.low);
        include(extent, point->range.high);
    }
    if (!ranged || mark == FM_MARK_RANGES)
        include(extent, along_x ? point->x : point->y);
}

/* What the axis must show. It is never empty. */
static fm_interval extent_of(const fm_plot *plot, const fm_axis *axis)
{
    fm_interval extent = {NAN, NAN};
    for (size_t s = 0; s < plot->series.count; s++) {
        const fm_series *series = &plot->series.at[s];
        for (size_t i = 0; series->mark != FM_MARK_GUIDE && i < series->count; i++)
            include_point(plot, axis, series->mark, &plot->points.at[series->first + i], &extent);
    }
    const bool fixed_low = !isnan(axis->range.low), fixed_high = !isnan(axis->range.high);
    extent.low = fixed_low ? axis->range.low : isnan(extent.low) ? 0 : extent.low;
    extent.high = fixed_high ? axis->range.high : extent.high;
    if (extent.high - extent.low > SLACK * fabs(extent.low))
        return extent;
    const double width = fmax(fabs(extent.low) / 5, 1e-1);
    if (fixed_low)
        return (fm_interval){extent.low, extent.low + 10 * width};
    return (fm_interval){fmin(extent.low, extent.high) - width,
                         fixed_high ? extent.high : extent.low + width};
}

/* The least of 1, 2, 5, 10, 20, ... that is not below `least`. */
static double round_step(double least)
{
    const double power = pow(10, floor(log10(least))), ratio = least / power - SLACK;
    return power * (ratio <= 1 ? 1 : ratio <= 2 ? 2 : ratio <= 5 ? 5 : 10);
}

fm_plot_scale fm_plot_scale_of(const fm_plot *plot, const fm_axis *axis)
{
    fm_plot_scale scale = {.plot = plot, .axis = axis, .to = 1, .tick_step = 1};
    if (axis->categories.count > 0) {
        scale.values = (fm_interval){-0.5, (double)axis->categories.count - 0.5};
        return scale;
    }
    scale.values = extent_of(plot, axis);
    const double step = round_step((scale.values.high - scale.values.low) / (USUAL_TICKS + 1));
    if (isnan(axis->range.low))
        scale.values.low = step * floor(scale.values.low / step + SLACK);
    if (isnan(axis->range.high))
        scale.values.high = step * ceil(scale.values.high / step - SLACK);
    scale.first_tick = step * ceil(scale.values.low / step - SLACK);
    scale.tick_step = step;
    return scale;
}

static void spell_tick(const fm_plot_scale *scale, double value, fm_tick *tick)
{
    const double factor = scale->axis->percent ? 100 : 1;
    const char *unit = scale->axis->percent ? "%" : "";
    const int decimals = (int)fmax(0, -floor(log10(factor * scale->tick_step) + SLACK));
    const double shown = fabs(value) < SLACK * scale->tick_step ? 0 : factor * value;
    if (fabs(shown) < LARGEST_PLAIN)
        fm_snprintf(tick->number, sizeof tick->number, "%.*f%s", decimals, shown, unit);
    else
        fm_snprintf(tick->number, sizeof tick->number, "%g%s", shown, unit);
}

bool fm_plot_scale_tick(const fm_plot_scale *scale, size_t index, fm_tick *tick)
{
    const double value = scale->first_tick + (double)index * scale->tick_step;
    if (!isfinite(value) || value > scale->values.high + SLACK * scale->tick_step)
        return false;
    *tick = (fm_tick){.place = fm_plot_scale_place(scale, value)};
    if (scale->axis->categories.count > 0)
        tick->category = fm_plot_name(scale->plot, scale->axis->categories.at[index]);
    else
        spell_tick(scale, value, tick);
    return true;
}
