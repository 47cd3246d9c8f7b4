/* The outlines of a mask, as polygons along the edges of its pixels. */
#ifndef FM_GEOMETRY_OUTLINE_H
#define FM_GEOMETRY_OUTLINE_H

#include "geometry/mask.h"

/* `count` numbers of `xy`, from `first`: x, y, x, y, ... */
typedef struct fm_ring {
    size_t first, count;
    bool hole;
} fm_ring;

/* Empty when zeroed. */
typedef struct fm_outline {
    FM_VECTOR(fm_ring) rings;
    FM_VECTOR(double) xy;
} fm_outline;

/* Replaces the outline with a ring around each 8-connected piece and each hole. Filling the rings
 * that are not holes gives back exactly the mask with its holes closed. False if memory is short.
 */
bool fm_mask_outline(const fm_mask *mask, fm_outline *outline);

void fm_outline_release(fm_outline *outline);

#endif
