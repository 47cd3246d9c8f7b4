/* The formulas for one box and for one pair, shared by the matcher, the CPU kernels and CUDA.
 *
 * kernel/pair_typed.h holds them, once for both precisions. As in <math.h>, a name for double
 * gains an `f` for float: fm_pair_iou() takes fm_box, and fm_pair_iouf() takes fm_boxf.
 */
#ifndef FM_KERNEL_PAIR_H
#define FM_KERNEL_PAIR_H

#include <math.h>

#include <fruitmetrics/boxes.h>

/* Each processor does its own spelling of a minimum in one instruction. They differ only for NaN
 * and in the sign of 0, so finite boxes give the same bits. */
#ifdef __CUDACC__
#define FM_PAIR_INLINE static __host__ __device__ __forceinline__
#define FM_LESSER(a, b) FM_TYPED(fmin)(a, b)
#define FM_GREATER(a, b) FM_TYPED(fmax)(a, b)
#else
#define FM_PAIR_INLINE static inline
#define FM_LESSER(a, b) ((a) < (b) ? (a) : (b))
#define FM_GREATER(a, b) ((a) > (b) ? (a) : (b))
#endif

typedef struct fm_boxf {
    float x, y, w, h;
} fm_boxf;

typedef enum fm_measure { FM_MEASURE_IOU, FM_MEASURE_DISTANCE } fm_measure;

/* The numbers that one box takes. */
FM_PAIR_INLINE size_t fm_layout_width(fm_box_layout layout)
{
    return layout == FM_LAYOUT_XY ? 2 : 4;
}

FM_PAIR_INLINE size_t fm_boxes_stride(fm_boxes boxes)
{
    return boxes.stride ? boxes.stride : fm_layout_width(boxes.layout);
}

#define FM_REAL double
#define FM_TYPED(name) name
#include "kernel/pair_typed.h"
#undef FM_REAL
#undef FM_TYPED

#define FM_REAL float
#define FM_TYPED(name) name##f
#include "kernel/pair_typed.h"
#undef FM_REAL
#undef FM_TYPED

#endif
