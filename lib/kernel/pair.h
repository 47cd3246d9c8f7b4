/* The formulas for one pair of objects, shared by the matcher, the CPU kernels and CUDA.
 *
 * Their order of operations is COCO's and decides the last bit, so they must be compiled without
 * fused multiply-add. A box is left, top, width, height; `a` is the detection and `b` the truth.
 */
#ifndef FM_KERNEL_PAIR_H
#define FM_KERNEL_PAIR_H

#include <fruitmetrics/core.h>

/* The length that two segments share, or 0. */
static inline double fm_pair_overlap(double a_start, double a_length, double b_start,
                                     double b_length)
{
    const double a_end = a_start + a_length;
    const double b_end = b_start + b_length;
    const double shared = (a_end < b_end ? a_end : b_end) - (a_start > b_start ? a_start : b_start);
    return shared > 0 ? shared : 0;
}

/* Against a crowd, the share of `a` that lies inside it. 0 if the boxes share no area. */
static inline double fm_pair_iou(fm_box a, fm_box b, bool crowd)
{
    const double shared = fm_pair_overlap(a.x, a.w, b.x, b.w) * fm_pair_overlap(a.y, a.h, b.y, b.h);
    const double whole = crowd ? a.w * a.h : (a.w * a.h + b.w * b.h) - shared;
    return shared > 0 ? shared / whole : 0;
}

#endif
