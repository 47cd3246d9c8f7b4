/* Checking a ragged batch, and cutting it into runs of rows: shared by the CPU and CUDA calls. */
#ifndef FM_GEOMETRY_BATCH_H
#define FM_GEOMETRY_BATCH_H

#include "geometry/boxes.h"
#include "kernel/batch.h"

/* Reads nothing that the batch points to, which may be on a device. */
fm_status fm_batch_check_shape(const fm_batch *batch, fm_error *err);

/* Checks the shape, the offsets and every box, and counts the pairs. */
fm_status fm_batch_check(const fm_context *context, const fm_batch *batch, const void *out,
                         size_t *pairs, fm_error *err);

/* A row of `a`, and the place of its first number in the output. Zeroed, it is the start. */
typedef struct fm_cursor {
    size_t image, row, pair;
} fm_cursor;

static inline size_t fm_cursor_rows_left(const fm_batch *batch, fm_cursor at)
{
    return fm_batch_first_row(batch, at.image + 1) - at.row;
}

/* Moves on by some rows of this image, and to the next image after its last. */
static inline fm_cursor fm_cursor_advance(const fm_batch *batch, fm_cursor at, size_t rows)
{
    const bool ends_image = rows == fm_cursor_rows_left(batch, at);
    return (fm_cursor){at.image + ends_image, at.row + rows,
                       at.pair + rows * fm_batch_columns(batch, at.image)};
}

/* Moves on by whole rows until `pairs` are passed or the rows end. It stops inside an image only
 * after `least_rows` of it. */
fm_cursor fm_cursor_skip(const fm_batch *batch, fm_cursor at, size_t pairs, size_t least_rows);

#endif
