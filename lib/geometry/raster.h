/* Filling shapes. Coordinates are multiplied by the raster's scale, and what falls outside the
 * mask's size is dropped. These are false if memory is short. */
#ifndef FM_GEOMETRY_RASTER_H
#define FM_GEOMETRY_RASTER_H

#include "geometry/mask.h"

typedef struct fm_vertex {
    int32_t x, y;
} fm_vertex;

/* Set the scale; the rest is memory to reuse, empty when zeroed. */
typedef struct fm_raster {
    double scale_x, scale_y;
    FM_VECTOR(fm_vertex) vertices;
    FM_VECTOR(uint32_t) slots;
    FM_VECTOR(uint32_t) crossings;
    fm_mask part, united;
} fm_raster;

void fm_raster_release(fm_raster *raster);

/* These add a shape to the mask. A polygon is x, y, x, y, ... and gets pycocotools' pixels. */
bool fm_raster_polygon(fm_raster *raster, const double *xy, size_t vertices, fm_mask *mask);
bool fm_raster_box(fm_raster *raster, fm_box box, fm_mask *mask);

/* Centre x and y, two radii, and the angle from the x axis towards y, in radians. Adds the pixels
 * whose centres it holds. */
bool fm_raster_ellipse(fm_raster *raster, const double ellipse[5], fm_mask *mask);

/* Adds `raster->part`, which the caller has filled at the mask's size. */
bool fm_raster_add_part(fm_raster *raster, fm_mask *mask);

#endif
