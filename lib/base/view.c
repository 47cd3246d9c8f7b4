#include "base/view.h"

#include <string.h>

#include "base/memory.h"

fm_status fm_view_check(const fm_view *view, const char *name, fm_error *err)
{
    if (view->values && fm_type_size(view->type) == 0)
        return fm_fail(err, FM_ERROR_ARGUMENT, "`%s` has the unknown type %d", name,
                       (int)view->type);
    return FM_OK;
}

static ptrdiff_t row_stride(const fm_view *view, size_t width)
{
    return view->strided ? view->strides[0] : (ptrdiff_t)(width * fm_type_size(view->type));
}

/* The types that frameworks use get loops of their own, which the compiler makes of this. */
static inline __attribute__((always_inline)) void gather(fm_type type, const char *at,
                                                         ptrdiff_t stride, size_t count,
                                                         double *restrict out, size_t step)
{
    const size_t size = type == FM_FLOAT64 ? 8 : type == FM_FLOAT32 ? 4 : fm_type_size(type);
    for (size_t i = 0; i < count; i++) {
        union {
            double f64;
            float f32;
        } cell;
        memcpy(&cell, at + (ptrdiff_t)i * stride, size);
        out[i * step] = type == FM_FLOAT64   ? cell.f64
                        : type == FM_FLOAT32 ? cell.f32
                                             : fm_element(type, &cell, 0);
    }
}

static void gather_any(fm_type type, const char *at, ptrdiff_t stride, size_t count, double *out,
                       size_t step)
{
    if (type == FM_FLOAT64 && stride == sizeof(double) && step == 1)
        memcpy(out, at, count * sizeof *out);
    else if (type == FM_FLOAT64)
        gather(FM_FLOAT64, at, stride, count, out, step);
    else if (type == FM_FLOAT32)
        gather(FM_FLOAT32, at, stride, count, out, step);
    else
        gather(type, at, stride, count, out, step);
}

void fm_view_read(const fm_view *view, size_t first, size_t rows, size_t width, double *out)
{
    if (rows == 0)
        return;
    const ptrdiff_t down = row_stride(view, width);
    const ptrdiff_t across = view->strided ? view->strides[1] : (ptrdiff_t)fm_type_size(view->type);
    const char *at = (const char *)view->values + (ptrdiff_t)first * down;
    if (width > 1 && (rows == 1 || down == across * (ptrdiff_t)width)) {
        gather_any(view->type, at, across, rows * width, out, 1);
        return;
    }
    for (size_t column = 0; column < width; column++)
        gather_any(view->type, at + (ptrdiff_t)column * across, down, rows, out + column, width);
}

/* Types other than the 64-bit integers pass through a double without loss. */
static fm_status read_whole_numbers(const fm_view *view, size_t first, size_t count, int64_t *out,
                                    const char *name, fm_error *err)
{
    double block[FM_VIEW_BLOCK];
    fm_view_read(view, first, count, 1, block);
    for (size_t i = 0; i < count; i++) {
        out[i] = block[i] > -0x1p53 && block[i] < 0x1p53 ? (int64_t)block[i] : 0;
        if ((double)out[i] != block[i])
            return fm_refuse(err, FM_NOWHERE,
                             "`%s` holds %.17g at index %zu, which is not a whole number that its "
                             "type holds exactly; check the order of the columns",
                             name, block[i], first + i);
    }
    return FM_OK;
}

fm_status fm_view_read_integers(const fm_view *view, size_t first, size_t count, int64_t *out,
                                const char *name, fm_error *err)
{
    if (view->type != FM_INT64 && view->type != FM_UINT64) {
        for (size_t done = 0; done < count; done += FM_VIEW_BLOCK)
            FM_TRY(read_whole_numbers(view, first + done, fm_min(count - done, FM_VIEW_BLOCK),
                                      out + done, name, err));
        return FM_OK;
    }

    const ptrdiff_t stride = row_stride(view, 1);
    const char *at = view->values;
    int64_t signs = 0;
    for (size_t i = 0; i < count; i++) {
        memcpy(&out[i], at + (ptrdiff_t)(first + i) * stride, sizeof *out);
        signs |= out[i];
    }
    if (signs < 0 && view->type == FM_UINT64)
        return fm_refuse(err, FM_NOWHERE, "`%s` holds a number past 2^63; give names instead",
                         name);
    return FM_OK;
}

fm_view fm_view_plane(const fm_view *stack, size_t plane, size_t rows, size_t width)
{
    const ptrdiff_t size = (ptrdiff_t)fm_type_size(stack->type);
    const ptrdiff_t packed[] = {(ptrdiff_t)(rows * width) * size, (ptrdiff_t)width * size, size};
    const ptrdiff_t *strides = stack->strided ? stack->strides : packed;
    return (fm_view){(const char *)stack->values + (ptrdiff_t)plane * strides[0],
                     stack->type,
                     true,
                     {strides[1], strides[2]}};
}
