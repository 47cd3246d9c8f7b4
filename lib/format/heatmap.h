#ifndef FM_FORMAT_HEATMAP_H
#define FM_FORMAT_HEATMAP_H

#include <fruitmetrics/heatmap.h>
#include <fruitmetrics/picture.h>

#include "format/format.h"

typedef struct fm_map_file {
    void *values; /* fm_free() them, after a failure too. */
    fm_heatmap view;
    fm_heatmap_options options; /* The caller's, with the scale that a PNG's depth implies. */
} fm_map_file;

/* Reads an .npy, an .npz or a PNG. */
fm_status fm_map_file_read(const fm_context *context, const fm_source *source,
                           const fm_load_options *options, fm_map_file *file, fm_error *err);

/* Reads an image's map again, with the options that loaded the predictions, and gives it as 8-bit
 * grey at the map's own size; fm_free() the pixels. They are NULL if the image had no map. */
fm_status fm_heatmap_shade(const fm_context *context, const fm_dataset *predictions, size_t image,
                           const fm_load_options *options, fm_picture *grey, fm_error *err);

#endif
