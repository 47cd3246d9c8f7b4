/* One plot model for every chart: two axes, and series of marks between them.
 *
 *     fm_plot plot = fm_plot_of("Calibration", "Machine count", "Hand count");
 *     fm_plot_add_series(&plot, FM_MARK_POINTS, 0, "Trees");
 *     fm_plot_add_point(&plot, 40, 78);
 *     fm_plot_write_svg(&plot, &out);
 *     fm_plot_release(&plot);
 *
 * Titles are borrowed; the names of series and categories are copied. All are escaped when written.
 * Points that are not finite are left out. A failure to allocate sticks until the plot is written.
 */
#ifndef FM_REPORT_PLOT_H
#define FM_REPORT_PLOT_H

#include "base/buffer.h"
#include "base/memory.h"

typedef enum fm_mark {
    FM_MARK_LINE,   /* Points, joined in order. */
    FM_MARK_GUIDE,  /* The same in thin grey, for reference. It does not widen the axes. */
    FM_MARK_POINTS, /* Points. */
    FM_MARK_BAND,   /* Ranges of y in rising x, shaded between. */
    FM_MARK_BARS,   /* Ranges of x, as bars at the categories y. */
    FM_MARK_RANGES, /* Points, with a whisker over their range of x. */
    FM_MARK_CELLS   /* Cells at the categories x and y. */
} fm_mark;

typedef struct fm_axis {
    const char *title;
    fm_interval range; /* An end that is NaN is chosen to fit the data. */
    bool percent;      /* Shows 0.5 as 50%. */
    /* If there are any, the axis holds categories 0, 1, ... from the left or from the top. */
    FM_VECTOR(size_t) categories;
} fm_axis;

typedef struct fm_plot_point {
    double x, y;
    fm_interval range;
    double shade, figure; /* Of a cell. */
} fm_plot_point;

typedef struct fm_series {
    fm_mark mark;
    size_t look; /* Picks the colour, dashes and symbol. */
    size_t name;
    size_t first, count;
} fm_series;

typedef struct fm_plot {
    const char *title;
    fm_axis x, y;
    fm_axis shade; /* The scale of cells, from light to dark. */
    FM_VECTOR(fm_series) series;
    FM_VECTOR(fm_plot_point) points;
    fm_buffer names; /* Categories and series hold offsets of these, each ending in NUL. */
} fm_plot;

fm_plot fm_plot_of(const char *title, const char *x_title, const char *y_title);
void fm_plot_release(fm_plot *plot);

/* `axis` is the plot's x or y. */
void fm_plot_add_category(fm_plot *plot, fm_axis *axis, const char *name);

/* Takes the points that follow. Give series that belong together one `look`, counting from 0. A
 * series without a name stays out of the legend. */
void fm_plot_add_series(fm_plot *plot, fm_mark mark, size_t look, const char *name);

void fm_plot_add_point(fm_plot *plot, double x, double y);

/* A band makes no use of `y`, nor a bar of `x`: pass 0. */
void fm_plot_add_range(fm_plot *plot, double x, double y, fm_interval range);

/* The `figure` is printed in the cell, rounded to a whole number, if there is room. */
void fm_plot_add_cell(fm_plot *plot, size_t x, size_t y, double shade, double figure);

/* Adds a guide along y = slope * x + intercept, or along one x. */
void fm_plot_add_guide(fm_plot *plot, double slope, double intercept, const char *name);
void fm_plot_add_upright_guide(fm_plot *plot, double x, const char *name);

/* Appends an <svg> element, which is a whole file and may also stand in a page. Its size is bounded
 * however many points a line or a cloud has. */
void fm_plot_write_svg(const fm_plot *plot, fm_buffer *out);

static inline const char *fm_plot_name(const fm_plot *plot, size_t offset)
{
    return fm_buffer_text(&plot->names) + offset;
}

#endif
