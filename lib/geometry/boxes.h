/* One box of a caller's array. fm_box_read(values, layout), from kernel/pair.h, reads doubles. */
#ifndef FM_GEOMETRY_BOXES_H
#define FM_GEOMETRY_BOXES_H

#include "base/error.h"
#include "kernel/matrix.h"

/* The inverse of fm_box_read(). */
static inline void fm_box_write(fm_box box, fm_box_layout layout, double values[4])
{
    const bool centered = layout == FM_LAYOUT_CXCYWH || layout == FM_LAYOUT_XY;
    const fm_box anchor = centered ? fm_box_center(box) : box;
    values[0] = anchor.x;
    values[1] = anchor.y;
    values[2] = layout == FM_LAYOUT_XYXY ? box.x + box.w : box.w;
    values[3] = layout == FM_LAYOUT_XYXY ? box.y + box.h : box.h;
}

static inline size_t fm_real_size(fm_type type)
{
    return type == FM_FLOAT32 ? sizeof(float) : sizeof(double);
}

static inline double fm_real_at(fm_type type, const void *values, size_t index)
{
    return type == FM_FLOAT32 ? (double)((const float *)values)[index]
                              : ((const double *)values)[index];
}

/* A row as doubles, still in its layout. */
static inline void fm_boxes_row(fm_type type, fm_boxes boxes, size_t index, double values[4])
{
    const size_t first = index * fm_boxes_stride(boxes);
    const bool point = boxes.layout == FM_LAYOUT_XY;
    values[0] = fm_real_at(type, boxes.values, first);
    values[1] = fm_real_at(type, boxes.values, first + 1);
    values[2] = point ? 0 : fm_real_at(type, boxes.values, first + 2);
    values[3] = point ? 0 : fm_real_at(type, boxes.values, first + 3);
}

static inline fm_box fm_boxes_get(fm_type type, fm_boxes boxes, size_t index)
{
    double values[4];
    fm_boxes_row(type, boxes, index, values);
    return fm_box_read(values, boxes.layout);
}

/* The rows from `first` up to `end`. */
static inline fm_boxes fm_boxes_slice(fm_type type, fm_boxes boxes, size_t first, size_t end)
{
    if (first > 0)
        boxes.values =
            (const char *)boxes.values + first * fm_boxes_stride(boxes) * fm_real_size(type);
    boxes.count = end - first;
    return boxes;
}

static inline const fm_matrix_loops *fm_matrix_loops_for(const fm_context *context, fm_type type)
{
    const fm_cpu_level level = fm_context_cpu_level(context);
    const fm_matrix_kernels *kernels = FM_KERNEL_PICK(matrix, level);
    return type == FM_FLOAT32 ? &kernels->floats : &kernels->doubles;
}

/* Checks the type, layout and stride, and reads no value. `name` is for the message. */
fm_status fm_boxes_check_shape(fm_type type, fm_boxes boxes, const char *name, fm_error *err);

/* Refuses a box that is not finite or has a negative size. The shape must have been checked. */
fm_status fm_boxes_check_values(const fm_context *context, fm_type type, fm_boxes boxes,
                                const char *name, fm_error *err);

#endif
