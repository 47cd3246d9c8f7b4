/* What the host and the kernels agree on. */
#ifndef FM_CUDA_KERNELS_H
#define FM_CUDA_KERNELS_H

#include "kernel/batch.h"

enum {
    FM_CUDA_WARP = 32,
    FM_CUDA_BLOCK = 128,      /* Threads. */
    FM_CUDA_STORE_BYTES = 16, /* The widest store, and so the width of a thread's cell. */
    FM_CUDA_CELL_ROWS = 16
};

/* X(symbol, measure, type, C type) */
#define FM_CUDA_KERNELS(X)                                      \
    X(fm_iou_f64, FM_MEASURE_IOU, FM_FLOAT64, double)           \
    X(fm_iou_f32, FM_MEASURE_IOU, FM_FLOAT32, float)            \
    X(fm_distance_f64, FM_MEASURE_DISTANCE, FM_FLOAT64, double) \
    X(fm_distance_f32, FM_MEASURE_DISTANCE, FM_FLOAT32, float)

/* The one argument of every kernel. Its pointers are the device's. The offsets need not start at 0,
 * so a job can be a part of a batch. */
typedef struct fm_cuda_job {
    fm_batch batch;
    const int64_t *starts; /* Not read if the batch has no offsets. */
    void *out;
    size_t pairs;
    size_t share; /* The pairs that a warp takes at a time. */
} fm_cuda_job;

#endif
