/* Included by kernel/pair.h once for each FM_REAL.
 *
 * The order of operations is COCO's and decides the last bit, so this must be compiled without
 * fused multiply-add. A box is left, top, width, height; `a` is the detection and `b` the truth.
 */
#define FM_BOX FM_TYPED(fm_box)

/* The box that `values` write in this layout. */
FM_PAIR_INLINE FM_BOX FM_TYPED(fm_box_read)(const FM_REAL *values, fm_box_layout layout)
{
    FM_BOX box = {values[0], values[1], 0, 0};
    if (layout != FM_LAYOUT_XY) {
        box.w = values[2];
        box.h = values[3];
    }
    if (layout == FM_LAYOUT_XYXY) {
        box.w -= box.x;
        box.h -= box.y;
    } else if (layout == FM_LAYOUT_CXCYWH) {
        box.x -= box.w / 2;
        box.y -= box.h / 2;
    }
    return box;
}

FM_PAIR_INLINE FM_BOX FM_TYPED(fm_boxes_at)(fm_boxes boxes, size_t index)
{
    const FM_REAL *values = (const FM_REAL *)boxes.values;
    return FM_TYPED(fm_box_read)(values + index * fm_boxes_stride(boxes), boxes.layout);
}

/* The box of no size at the centre. */
FM_PAIR_INLINE FM_BOX FM_TYPED(fm_box_center)(FM_BOX box)
{
    const FM_BOX center = {box.x + box.w / 2, box.y + box.h / 2, 0, 0};
    return center;
}

/* The length that two segments share, or 0. */
FM_PAIR_INLINE FM_REAL FM_TYPED(fm_pair_overlap)(FM_REAL a_start, FM_REAL a_length, FM_REAL b_start,
                                                 FM_REAL b_length)
{
    const FM_REAL a_end = a_start + a_length;
    const FM_REAL b_end = b_start + b_length;
    const FM_REAL shared = FM_LESSER(a_end, b_end) - FM_GREATER(a_start, b_start);
    return shared > 0 ? shared : 0;
}

/* The area that two boxes share, or 0. */
FM_PAIR_INLINE FM_REAL FM_TYPED(fm_pair_shared)(FM_BOX a, FM_BOX b)
{
    return FM_TYPED(fm_pair_overlap)(a.x, a.w, b.x, b.w) *
           FM_TYPED(fm_pair_overlap)(a.y, a.h, b.y, b.h);
}

/* Against a crowd, the share of `a` that lies inside it. 0 if the boxes share no area. */
FM_PAIR_INLINE FM_REAL FM_TYPED(fm_pair_iou)(FM_BOX a, FM_BOX b, bool crowd)
{
    const FM_REAL shared = FM_TYPED(fm_pair_shared)(a, b);
    const FM_REAL whole = crowd ? a.w * a.h : (a.w * a.h + b.w * b.h) - shared;
    return shared > 0 ? shared / whole : 0;
}

/* The distance between the centres. */
FM_PAIR_INLINE FM_REAL FM_TYPED(fm_pair_distance)(FM_BOX a, FM_BOX b)
{
    const FM_REAL across = FM_TYPED(fm_box_center)(a).x - FM_TYPED(fm_box_center)(b).x;
    const FM_REAL down = FM_TYPED(fm_box_center)(a).y - FM_TYPED(fm_box_center)(b).y;
    return FM_TYPED(sqrt)(across * across + down * down);
}

FM_PAIR_INLINE FM_REAL FM_TYPED(fm_pair_measure)(fm_measure measure, FM_BOX a, FM_BOX b, bool crowd)
{
    return measure == FM_MEASURE_IOU ? FM_TYPED(fm_pair_iou)(a, b, crowd)
                                     : FM_TYPED(fm_pair_distance)(a, b);
}

#undef FM_BOX
