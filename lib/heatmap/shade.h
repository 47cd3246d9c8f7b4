#ifndef FM_HEATMAP_SHADE_H
#define FM_HEATMAP_SHADE_H

#include <fruitmetrics/heatmap.h>
#include <fruitmetrics/picture.h>

/* One map of a batch as 8-bit grey: at each pixel the highest of its channels. White is 1, or for
 * a density map its own highest value. fm_free() the pixels; a failure leaves none. */
fm_status fm_heatmap_to_grey(const fm_context *context, const fm_heatmap *heatmap, size_t map,
                             const fm_heatmap_options *options, fm_picture *grey, fm_error *err);

#endif
