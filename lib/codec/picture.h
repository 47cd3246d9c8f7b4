/* PNG and JPEG, from a file or from memory (see base/source.h). Decoding checks FM_LIMIT_PIXELS,
 * and leaves nothing to free after a failure. */
#ifndef FM_CODEC_PICTURE_H
#define FM_CODEC_PICTURE_H

#include <fruitmetrics/picture.h>

#include "base/source.h"

/* How many of a file's first bytes tell its format. */
enum { FM_PICTURE_SIGNATURE_BYTES = 8 };

bool fm_is_png(fm_span head);
bool fm_is_jpeg(fm_span head);

/* The upright size, from the header alone. Other formats are refused with FM_ERROR_INPUT. */
fm_status fm_picture_measure(const fm_source *source, uint32_t *width, uint32_t *height,
                             fm_error *err);

/* Upright 8-bit RGB; fm_free() the pixels. */
fm_status fm_picture_decode(const fm_context *context, const fm_source *source, fm_picture *picture,
                            fm_error *err);

/* Appends a whole file to the buffer. */
fm_status fm_picture_write(const fm_picture *picture, fm_picture_format format, fm_buffer *bytes,
                           fm_error *err);

/* The numbers that a PNG holds: never scaled, turned or looked up in the palette. */
typedef struct fm_png_values {
    /* 1 to 4 channels, alpha last. FM_UINT16 at a depth of 16, else one FM_UINT8 a sample. */
    fm_picture picture;
    unsigned depth; /* Bits a sample in the file: 1, 2, 4, 8 or 16. */
    bool indexed;   /* The one channel holds palette indices. */
} fm_png_values;

/* fm_free() picture.pixels. */
fm_status fm_png_samples(const fm_context *context, const fm_source *source, fm_png_values *samples,
                         fm_error *err);

#endif
