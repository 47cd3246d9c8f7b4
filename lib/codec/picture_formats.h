/* What picture.c needs of each format, and what the formats share. */
#ifndef FM_CODEC_PICTURE_FORMATS_H
#define FM_CODEC_PICTURE_FORMATS_H

#include "codec/picture.h"

/* EXIF's orientations run from 1, which is upright, to 8. */
enum { FM_UPRIGHT = 1 };

/* With its closing NUL, what precedes the TIFF structure of an EXIF block. */
#define FM_EXIF_HEADER "Exif\0"

/* A damaged block counts as upright. */
fm_status fm_exif_orientation(const uint8_t *tiff, size_t size, unsigned *orientation,
                              fm_error *err);

/* Hands out a source piece by piece. A header usually takes one read. */
typedef struct fm_picture_input {
    const fm_source *source;
    uint64_t offset; /* Of the next piece. */
    const uint8_t *at;
    size_t left;
    uint8_t piece[4096];
} fm_picture_input;

/* Points `at` and `left` to at least one more byte. */
fm_status fm_picture_input_refill(fm_picture_input *input, fm_error *err);

/* Allocates the pixels of a picture whose other fields are set. */
fm_status fm_picture_allocate(const fm_context *context, const char *name, fm_picture *picture,
                              fm_error *err);

static inline size_t fm_picture_row_bytes(const fm_picture *picture)
{
    return (size_t)picture->width * picture->channels * (picture->type == FM_UINT16 ? 2 : 1);
}

static inline uint8_t *fm_picture_row(const fm_picture *picture, size_t y)
{
    return (uint8_t *)picture->pixels + y * fm_picture_row_bytes(picture);
}

/* A picture as it is stored. The pixels are the caller's to free, after a failure too. */
typedef struct fm_stored_picture {
    fm_png_values samples;
    unsigned orientation;
} fm_stored_picture;

typedef enum fm_picture_part { FM_READ_HEADER, FM_READ_RGB, FM_READ_SAMPLES } fm_picture_part;

fm_status fm_png_read(const fm_context *context, fm_picture_input *input, fm_picture_part part,
                      fm_stored_picture *stored, fm_error *err);
fm_status fm_jpeg_read(const fm_context *context, fm_picture_input *input, fm_picture_part part,
                       fm_stored_picture *stored, fm_error *err);

fm_status fm_png_write(const fm_picture *picture, fm_buffer *bytes, fm_error *err);
fm_status fm_jpeg_write(const fm_picture *picture, fm_buffer *bytes, fm_error *err);

#endif
