/* Where each image of a ragged batch has its boxes. Shared by the CPU and the CUDA kernels. */
#ifndef FM_KERNEL_BATCH_H
#define FM_KERNEL_BATCH_H

#include <fruitmetrics/matrix.h>

#include "kernel/pair.h"

FM_PAIR_INLINE size_t fm_batch_images(const fm_batch *batch)
{
    return batch->a_offsets ? batch->images : 1;
}

/* For these two, `image` may be one past the last. */
FM_PAIR_INLINE size_t fm_batch_first_row(const fm_batch *batch, size_t image)
{
    return batch->a_offsets ? (size_t)batch->a_offsets[image] : image * batch->a.count;
}

FM_PAIR_INLINE size_t fm_batch_first_column(const fm_batch *batch, size_t image)
{
    return batch->b_offsets ? (size_t)batch->b_offsets[image] : image * batch->b.count;
}

FM_PAIR_INLINE size_t fm_batch_rows(const fm_batch *batch, size_t image)
{
    return fm_batch_first_row(batch, image + 1) - fm_batch_first_row(batch, image);
}

FM_PAIR_INLINE size_t fm_batch_columns(const fm_batch *batch, size_t image)
{
    return fm_batch_first_column(batch, image + 1) - fm_batch_first_column(batch, image);
}

#endif
