/* Painting on 8-bit RGB pictures. What falls outside is left out. */
#ifndef FM_REPORT_CANVAS_H
#define FM_REPORT_CANVAS_H

#include <fruitmetrics/picture.h>

#include "report/svg.h"

/* Its pixels are not set, and are NULL if memory is short. */
fm_picture fm_canvas_new(uint32_t width, uint32_t height);

/* A copy of another size, in which each pixel is the mean of those that it covers. */
fm_picture fm_canvas_resized(const fm_picture *picture, uint32_t width, uint32_t height);

/* Copies a picture that fits into the top left corner. */
void fm_canvas_paste(fm_picture *canvas, const fm_picture *picture);

/* The box's edges are whole numbers. */
void fm_canvas_fill(fm_picture *canvas, fm_box box, fm_colour colour);

typedef struct fm_brush {
    fm_colour colour;
    double width, opacity;
} fm_brush;

/* A straight line with round ends and smooth edges. */
void fm_canvas_line(fm_picture *canvas, fm_xy from, fm_xy to, fm_brush brush);

/* Each dot of the font is a square of `scale` pixels. */
void fm_canvas_text(fm_picture *canvas, fm_xy corner, unsigned scale, fm_colour colour,
                    const char *text);

/* Dims the canvas and stretches an 8-bit grey map over it, from clear through purple to white. */
void fm_canvas_glow(fm_picture *canvas, const fm_picture *map);

#endif
