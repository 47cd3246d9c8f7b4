/* The masks of a dataset's objects. */
#ifndef FM_DATASET_MASKS_H
#define FM_DATASET_MASKS_H

#include "dataset/dataset.h"
#include "geometry/counts.h"
#include "geometry/raster.h"

/* Makes the masks of one image after another, reusing its memory. Empty when zeroed. */
typedef struct fm_painter {
    fm_mask mask; /* The result of the last fm_paint_object(). */
    const fm_context *context;
    bool size_known;
    fm_raster raster;
    fm_mask window;
} fm_painter;

/* Sets the image's size, which is 0 if unknown, and what multiplies the coordinates of polygons,
 * ellipses and boxes: 1, unless they are normalised. */
fm_status fm_painter_start(const fm_context *context, fm_painter *painter, uint32_t width,
                           uint32_t height, double scale_x, double scale_y, fm_error *err);

/* The union of an object's shapes, or its box if it has none. Refuses runs that are malformed, and
 * runs that were made for a whole image of another size. */
fm_status fm_paint_object(fm_painter *painter, const fm_dataset *dataset, size_t object,
                          fm_error *err);

void fm_painter_release(fm_painter *painter);

/* Gives an object a mask whose corner lies at (left, top) of its image; see
 * fm_dataset_push_shape(). False if memory is short. */
bool fm_dataset_push_mask(fm_dataset *dataset, size_t object, const fm_mask *mask, int32_t left,
                          int32_t top);

#endif
