/* Where an axis's values lie in a drawing, and which of them get a label. */
#ifndef FM_REPORT_PLOT_SCALE_H
#define FM_REPORT_PLOT_SCALE_H

#include "report/plot.h"
#include "report/svg.h"

typedef struct fm_plot_scale {
    const fm_plot *plot;
    const fm_axis *axis;
    fm_interval values;
    double from, to; /* The places of the low and the high value. */
    double first_tick, tick_step;
} fm_plot_scale;

typedef struct fm_tick {
    double place;
    const char *category;
    char number[32];
} fm_tick;

/* Chooses the values and round ticks. The caller sets `from` and `to`. */
fm_plot_scale fm_plot_scale_of(const fm_plot *plot, const fm_axis *axis);

/* False past the last. */
bool fm_plot_scale_tick(const fm_plot_scale *scale, size_t index, fm_tick *tick);

static inline const char *fm_tick_label(const fm_tick *tick)
{
    return tick->category ? tick->category : tick->number;
}

/* How far a step of 1 goes; negative if the axis runs backwards. */
static inline double fm_plot_scale_unit(const fm_plot_scale *scale)
{
    return (scale->to - scale->from) / (scale->values.high - scale->values.low);
}

static inline double fm_plot_scale_place(const fm_plot_scale *scale, double value)
{
    return scale->from + (value - scale->values.low) * fm_plot_scale_unit(scale);
}

/* A plot being drawn. */
typedef struct fm_plot_frame {
    const fm_plot *plot;
    fm_plot_scale x, y, shade; /* Shades are placed from 0 to 1. */
    fm_buffer *out;
} fm_plot_frame;

enum { FM_PLOT_KEY_WIDTH = 26 };

/* plot_marks.c: a series, its key in the legend from a left end, and the colour of a shade. */
void fm_plot_draw_series(const fm_plot_frame *frame, const fm_series *series);
void fm_plot_draw_key(fm_buffer *out, const fm_series *series, fm_xy left);
fm_colour fm_plot_shade_colour(double shade);

#endif
