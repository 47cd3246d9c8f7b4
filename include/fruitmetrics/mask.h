/* Masks on plain arrays, in COCO's run-length encoding. The results equal those of
 * pycocotools.mask.
 *
 * A mask may have fewer than 2^31 pixels, and no more than FM_LIMIT_PIXELS. A string that is
 * malformed, or does not add up to its mask's size, is refused with FM_ERROR_INPUT. Calls that make
 * a string hand it over NUL-terminated, for fm_free(). */
#ifndef FRUITMETRICS_MASK_H
#define FRUITMETRICS_MASK_H

#include <fruitmetrics/context.h>

/* COCO's {"size": [height, width], "counts": "..."}. */
typedef struct fm_rle {
    uint32_t width, height;
    const char *counts; /* NUL-terminated. */
} fm_rle;

/* A byte for each pixel, of which any but 0 is inside. Pixel (x, y) is at[x * x_stride + y *
 * y_stride]: strides of 1 and `width` are rows, as in C, and `height` and 1 are columns. */
typedef struct fm_bitmap {
    uint8_t *at;
    uint32_t width, height;
    size_t x_stride, y_stride;
} fm_bitmap;

/* The bitmap is only read. */
FM_API fm_status fm_rle_encode(const fm_context *context, const fm_bitmap *bitmap, char **counts,
                               fm_error *err);

/* Writes 0 or 1 to every pixel of a bitmap of the mask's size. */
FM_API fm_status fm_rle_decode(const fm_context *context, const fm_rle *mask,
                               const fm_bitmap *bitmap, fm_error *err);

/* From the lengths of alternating runs down the columns, background first. */
FM_API fm_status fm_rle_from_runs(const fm_context *context, const uint32_t *runs, size_t count,
                                  uint32_t width, uint32_t height, char **counts, fm_error *err);

/* The union of `count` polygons. Polygon i has vertices[i] points; `xy` holds x, y, x, y, ... of
 * one polygon after another, in pixels, and must be finite. */
FM_API fm_status fm_rle_from_polygons(const fm_context *context, const double *xy,
                                      const size_t *vertices, size_t count, uint32_t width,
                                      uint32_t height, char **counts, fm_error *err);

/* The union, or the intersection, of one or more masks of one size. */
FM_API fm_status fm_rle_merge(const fm_context *context, const fm_rle *masks, size_t count,
                              bool intersect, char **counts, fm_error *err);

/* Each mask's number of pixels, and the smallest box around them (all zero if there are none).
 * Either output may be NULL. */
FM_API fm_status fm_rle_measure(const fm_context *context, const fm_rle *masks, size_t count,
                                uint32_t *areas, fm_box *boxes, fm_error *err);

/* Writes the IoU of a[i] and b[j] to iou[i * b_count + j]; where crowd[j] is not 0, the share of
 * a[i] that lies inside b[j]. `crowd` may be NULL. All the masks must have one size. */
FM_API fm_status fm_rle_iou(const fm_context *context, const fm_rle *a, size_t a_count,
                            const fm_rle *b, size_t b_count, const uint8_t *crowd, double *iou,
                            fm_error *err);

#endif
