/* One channel of one map, read through windows. A window may overhang: the map is then mirrored
 * about its edges, as often as it takes (d c b a | a b c d | d c b a). */
#ifndef FM_HEATMAP_PLANE_H
#define FM_HEATMAP_PLANE_H

#include <fruitmetrics/heatmap.h>

#include "base/context.h"
#include "base/memory.h"
#include "kernel/blur.h"

typedef struct fm_plane {
    fm_strided samples;
    bool sigmoid;
    double gain;           /* H is this times the positive part of what a window holds. */
    float lowest, highest; /* Samples outside these are refused. */
    const fm_samples_kernels *read;
    const fm_blur_kernels *blur;
} fm_plane;

typedef struct fm_rect {
    ptrdiff_t left, top;
    size_t width, height;
} fm_rect;

/* Working memory that is kept for the next use. Empty when zeroed; fm_free() its `at`. */
typedef struct fm_scratch {
    void *at;
    size_t bytes;
} fm_scratch;

/* Room for `count` values and a kernel's overrun, at the start of a cache line; NULL if memory is
 * short. What it held is lost if it has to grow. */
void *fm_scratch_room(fm_scratch *scratch, size_t count, size_t size);

/* Refuses a view that cannot be read, or is past the limit on pixels. */
fm_status fm_heatmap_check(const fm_context *context, const fm_heatmap *heatmap, fm_error *err);

/* `index` counts channels within maps. */
fm_plane fm_plane_of(const fm_context *context, const fm_heatmap *heatmap, size_t index,
                     const fm_heatmap_options *options);

/* Gives a window as floats, in the caller's array where possible and otherwise in the scratch;
 * `at` is NULL if memory is short. */
fm_floats fm_plane_floats(const fm_plane *plane, fm_rect window, fm_scratch *scratch);

/* Writes H for a window whose width is a multiple of FM_DOUBLE_LANES. False if memory is short. */
bool fm_plane_doubles(const fm_plane *plane, fm_rect window, fm_scratch *scratch, double *out);

/* Finds the highest sample of each column, in the rows from `top` up to `bottom`. Refuses NaN and
 * samples that are out of range. */
fm_status fm_plane_survey(const fm_plane *plane, size_t top, size_t bottom, fm_scratch *scratch,
                          float *tops, fm_error *err);

static inline size_t fm_round_up(size_t count, size_t multiple)
{
    return fm_pieces(count, multiple) * multiple;
}

/* The rectangle with a margin all round, and further to the right up to a multiple of `lanes`. */
static inline fm_rect fm_rect_padded(fm_rect rect, size_t margin, size_t lanes)
{
    return (fm_rect){rect.left - (ptrdiff_t)margin, rect.top - (ptrdiff_t)margin,
                     fm_round_up(rect.width + 2 * margin, lanes), rect.height + 2 * margin};
}

#endif
