/* Masks as runs of pixels. Pixels are numbered down the columns, as COCO numbers them: pixel (x, y)
 * is x * height + y, and covers the unit square to the right of and below that point. */
#ifndef FM_GEOMETRY_MASK_H
#define FM_GEOMETRY_MASK_H

#include "base/buffer.h"
#include "base/context.h"
#include "base/memory.h"
#include "kernel/runs.h"

/* An FM_VECTOR of runs that rise, and neither touch nor are empty. Empty when zeroed; calls that
 * fill a mask replace its runs, keep its size and reuse its memory. fm_free() its `at`. */
typedef struct fm_mask {
    fm_run *at;
    size_t count, capacity;
    uint32_t width, height;
} fm_mask;

/* The side of a square that stands in for an image of unknown size. */
enum { FM_MASK_ANY_SIZE = 1 << 15 };

/* Empties the mask and sets its size. Checks FM_LIMIT_PIXELS, and that the numbers fit. */
fm_status fm_mask_start(const fm_context *context, fm_mask *mask, uint32_t width, uint32_t height,
                        fm_error *err);

/* Adds pixels that start no earlier than the last run does. There must be room for a run. */
static inline void fm_mask_add(fm_mask *mask, uint32_t start, uint32_t end)
{
    if (start >= end)
        return;
    if (mask->count == 0 || start > mask->at[mask->count - 1].end)
        mask->at[mask->count++] = (fm_run){start, end};
    else if (end > mask->at[mask->count - 1].end)
        mask->at[mask->count - 1].end = end;
}

/* The smallest box around the pixels, all zero if there are none, and how many there are. */
typedef struct fm_extent {
    fm_box box;
    uint32_t area;
} fm_extent;

fm_extent fm_mask_extent(const fm_context *context, const fm_mask *mask);

/* How many pixels two masks of one size share. */
uint32_t fm_mask_shared(const fm_mask *a, const fm_mask *b);

/* Against a crowd, the share of `a` that lies inside it. 0 if no pixel is shared. */
static inline double fm_mask_iou(uint32_t shared, uint32_t a_area, uint32_t b_area, bool crowd)
{
    const double whole = crowd ? a_area : (double)a_area + b_area - shared;
    return shared > 0 ? shared / whole : 0;
}

/* These make `result`, which is neither input, and are false if memory is short. */
bool fm_mask_unite(const fm_mask *a, const fm_mask *b, fm_mask *result);
bool fm_mask_intersect(const fm_mask *a, const fm_mask *b, fm_mask *result);

/* Lays `part` on `whole` with its corner at (left, top), and drops what overhangs. */
bool fm_mask_place(const fm_mask *part, int64_t left, int64_t top, fm_mask *whole);

/* The part of a run that lies in one column, from row `top` up to `bottom`. */
typedef struct fm_strip {
    uint32_t x, top, bottom;
} fm_strip;

/* Walks a mask by strips: `for (fm_strips walk = {.mask = mask}; fm_strips_next(&walk, &strip);)`
 */
typedef struct fm_strips {
    const fm_mask *mask;
    size_t run;
    uint32_t done; /* The pixels before this one. */
} fm_strips;

bool fm_strips_next(fm_strips *walk, fm_strip *strip);

#endif
