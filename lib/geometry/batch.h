/* The shape of a ragged batch, and its checks: shared by the CPU and CUDA calls. */
#ifndef FM_GEOMETRY_BATCH_H
#define FM_GEOMETRY_BATCH_H

#include <fruitmetrics/matrix.h>

#include "geometry/boxes.h"

static inline size_t fm_batch_images(const fm_batch *batch)
{
    return batch->a_offsets ? batch->images : 1;
}

/* Reads nothing that the batch points to, which may be on a device. */
fm_status fm_batch_check_shape(const fm_batch *batch, fm_error *err);

/* Checks the shape, the offsets and every box, and counts the pairs. */
fm_status fm_batch_check(const fm_context *context, const fm_batch *batch, size_t *pairs,
                         fm_error *err);

#endif
