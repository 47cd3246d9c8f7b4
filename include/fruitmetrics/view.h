/* A caller's array of any element type and any strides, read where it lies. */
#ifndef FRUITMETRICS_VIEW_H
#define FRUITMETRICS_VIEW_H

#include <fruitmetrics/core.h>

/* The call that takes a view says what shape it has. `{scores, FM_FLOAT32}` is a plain C array.
 * Elements need not be aligned. */
typedef struct fm_view {
    const void *values; /* NULL if the array is absent. */
    fm_type type;
    bool strided;         /* False if the elements are packed, the last axis running fastest. */
    ptrdiff_t strides[3]; /* If `strided`: bytes along each axis, which may be 0 or negative. */
} fm_view;

#endif
