/* Reading a caller's array in blocks small enough to stay in the cache. */
#ifndef FM_BASE_VIEW_H
#define FM_BASE_VIEW_H

#include <fruitmetrics/view.h>

#include "base/element.h"
#include "base/error.h"

enum { FM_VIEW_BLOCK = 256 }; /* Rows worth reading at once into a buffer on the stack. */

/* Refuses a view whose type is no fm_type. `name` is for the message. */
fm_status fm_view_check(const fm_view *view, const char *name, fm_error *err);

/* Copies rows of an array with `width` columns, packed. A vector has a width of 1. */
void fm_view_read(const fm_view *view, size_t first, size_t rows, size_t width, double *out);

/* The same for a vector of ids, exactly. Refuses a value that is not a whole number that fits. */
fm_status fm_view_read_integers(const fm_view *view, size_t first, size_t count, int64_t *out,
                                const char *name, fm_error *err);

/* One matrix of a stack of them, with its strides stated. */
fm_view fm_view_plane(const fm_view *stack, size_t plane, size_t rows, size_t width);

#endif
