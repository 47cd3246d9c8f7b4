/* SciPy's gaussian_filter, with its mode "reflect", on the parts of a map where it is wanted. */
#ifndef FM_HEATMAP_GAUSSIAN_H
#define FM_HEATMAP_GAUSSIAN_H

#include "heatmap/plane.h"

/* Empty when zeroed; fm_free() the `at` of its `memory`. */
typedef struct fm_gaussian {
    double sigma;
    fm_taps taps;
    fm_scratch memory;
} fm_gaussian;

/* False if memory is short. */
bool fm_gaussian_set(fm_gaussian *gaussian, double sigma);

/* What one thread blurs in. Empty when zeroed. */
typedef struct fm_blur_space {
    fm_scratch floats, values, columns;
} fm_blur_space;

void fm_blur_space_release(fm_blur_space *space);

/* Lasts until its space is used again. `at` is NULL if memory was short. */
typedef struct fm_blurred {
    const double *at;
    size_t pitch;
} fm_blurred;

fm_blurred fm_blur_rect(const fm_plane *plane, const fm_taps *taps, fm_rect rect,
                        fm_blur_space *space);

#endif
