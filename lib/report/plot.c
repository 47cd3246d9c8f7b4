/* Filling a plot. Every failure is recorded in its buffer of names. */
#include "report/plot.h"

#include <math.h>

/* Guides run this far, and are clipped to the axes when drawn. */
#define FAR_AWAY 1e9

fm_plot fm_plot_of(const char *title, const char *x_title, const char *y_title)
{
    const fm_interval fitted = {NAN, NAN};
    return (fm_plot){.title = title,
                     .x = {.title = x_title, .range = fitted},
                     .y = {.title = y_title, .range = fitted},
                     .shade = {.range = fitted}};
}

void fm_plot_release(fm_plot *plot)
{
    fm_free(plot->x.categories.at);
    fm_free(plot->y.categories.at);
    fm_free(plot->series.at);
    fm_free(plot->points.at);
    fm_buffer_release(&plot->names);
    *plot = (fm_plot){0};
}

static size_t keep_name(fm_plot *plot, const char *name)
{
    const size_t offset = plot->names.length;
    const fm_span text = fm_span_of(name);
    fm_buffer_append(&plot->names, text.at, text.length + 1);
    return offset;
}

void fm_plot_add_category(fm_plot *plot, fm_axis *axis, const char *name)
{
    const size_t offset = keep_name(plot, name);
    if (!FM_PUSH(axis->categories, offset))
        plot->names.failed = true;
}

void fm_plot_add_series(fm_plot *plot, fm_mark mark, size_t look, const char *name)
{
    const fm_series series = {mark, look, keep_name(plot, name), plot->points.count, 0};
    if (!FM_PUSH(plot->series, series))
        plot->names.failed = true;
}

static void add(fm_plot *plot, fm_plot_point point)
{
    if (!isfinite(point.x) || !isfinite(point.y) || plot->series.count == 0)
        return;
    if (FM_PUSH(plot->points, point))
        plot->series.at[plot->series.count - 1].count++;
    else
        plot->names.failed = true;
}

void fm_plot_add_point(fm_plot *plot, double x, double y)
{
    add(plot, (fm_plot_point){.x = x, .y = y, .range = {x, x}});
}

void fm_plot_add_range(fm_plot *plot, double x, double y, fm_interval range)
{
    if (isfinite(range.low) && isfinite(range.high))
        add(plot, (fm_plot_point){.x = x, .y = y, .range = range});
}

void fm_plot_add_cell(fm_plot *plot, size_t x, size_t y, double shade, double figure)
{
    if (isfinite(shade))
        add(plot,
            (fm_plot_point){.x = (double)x, .y = (double)y, .shade = shade, .figure = figure});
}

void fm_plot_add_guide(fm_plot *plot, double slope, double intercept, const char *name)
{
    fm_plot_add_series(plot, FM_MARK_GUIDE, 0, name);
    fm_plot_add_point(plot, -FAR_AWAY, intercept - slope * FAR_AWAY);
    fm_plot_add_point(plot, FAR_AWAY, intercept + slope * FAR_AWAY);
}

void fm_plot_add_upright_guide(fm_plot *plot, double x, const char *name)
{
    fm_plot_add_series(plot, FM_MARK_GUIDE, 0, name);
    fm_plot_add_point(plot, x, -FAR_AWAY);
    fm_plot_add_point(plot, x, FAR_AWAY);
}
