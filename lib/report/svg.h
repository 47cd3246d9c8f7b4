/* Pieces of SVG that plots and drawn pictures share. Lengths are in the drawing's own units. */
#ifndef FM_REPORT_SVG_H
#define FM_REPORT_SVG_H

#include "base/buffer.h"

typedef struct fm_xy {
    double x, y;
} fm_xy;

/* 0xRRGGBB */
typedef uint32_t fm_colour;

static inline fm_xy fm_xy_between(fm_xy from, fm_xy to, double part)
{
    return (fm_xy){from.x + part * (to.x - from.x), from.y + part * (to.y - from.y)};
}

/* `part` is from 0 to 1. */
fm_colour fm_colour_between(fm_colour from, fm_colour to, double part);

/* Opens the <svg> element on a white ground. `title` is for screen readers. */
void fm_svg_start(fm_buffer *out, double width, double height, const char *title);
void fm_svg_end(fm_buffer *out);

/* Appends a path's command and its point: "L12.5 30". */
void fm_svg_put_step(fm_buffer *out, char command, fm_xy point);

void fm_svg_put_rectangle(fm_buffer *out, fm_box box, fm_colour fill);

typedef enum fm_anchor { FM_ANCHOR_START, FM_ANCHOR_MIDDLE, FM_ANCHOR_END } fm_anchor;

typedef struct fm_lettering {
    double size;
    double room; /* Longer text loses its middle. 0 for no limit. */
    fm_anchor anchor;
    fm_colour colour;
    bool bold;
    bool upwards; /* Turned a quarter, to read from the bottom. */
} fm_lettering;

/* `at` is halfway up the small letters. */
void fm_svg_put_text(fm_buffer *out, fm_xy at, fm_lettering lettering, const char *text);

/* The viewer picks the font, so this errs on the wide side. It is never above a `room`. */
double fm_svg_text_width(fm_lettering lettering, const char *text);

#endif
