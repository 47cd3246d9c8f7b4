/* The masks, shapes and attributes of a caller's arrays. */
#include "dataset/adding.h"
#include "dataset/masks.h"
#include "geometry/grid.h"

enum { ELLIPSE_NUMBERS = 5 };

static void measure(const fm_adding *adding, size_t object, const fm_mask *mask)
{
    const fm_extent extent = fm_mask_extent(adding->context, mask);
    fm_objects *objects = &adding->dataset->objects;
    objects->box[object] = extent.box;
    if (isnan(objects->area[object]))
        objects->area[object] = extent.area;
}

/* ---- Dense masks */

typedef struct encoder {
    fm_mask mask;
    fm_buffer text;
    double *row;
    uint8_t *pixels;
} encoder;

/* Bytes are scanned where they lie. Other types are first compared with a half. */
static bool encode(encoder *it, fm_view plane)
{
    const uint32_t width = it->mask.width, height = it->mask.height;
    if ((plane.type == FM_BOOL || plane.type == FM_UINT8) && plane.strides[0] > 0 &&
        plane.strides[1] > 0) {
        const fm_grid grid = {
            plane.values, width, height, 1, (size_t)plane.strides[1], (size_t)plane.strides[0]};
        return fm_grid_mask(&grid, &it->mask);
    }

    if (!it->pixels &&
        !(fm_resize(&it->row, width, sizeof *it->row) && fm_resize(&it->pixels, height, width)))
        return false;
    for (size_t y = 0; y < height; y++) {
        fm_view_read(&plane, y, 1, width, it->row);
        for (size_t x = 0; x < width; x++)
            it->pixels[y * width + x] = it->row[x] >= 0.5;
    }
    return fm_grid_mask(&(fm_grid){it->pixels, width, height, 1, 1, width}, &it->mask);
}

static bool add_dense_mask(const fm_adding *adding, size_t row, encoder *it)
{
    const fm_window window = {0, 0, it->mask.width, it->mask.height};
    const size_t object = adding->dataset->objects.count + row;
    if (!encode(it, fm_view_plane(&adding->arrays.masks, row, window.height, window.width)))
        return false;
    if (!adding->arrays.boxes.values)
        measure(adding, object, &it->mask);

    fm_buffer_truncate(&it->text, 0);
    fm_mask_pack(&it->mask, &it->text);
    return !it->text.failed && fm_dataset_push_shape(adding->dataset, object, FM_SHAPE_PACKED_RUNS,
                                                     window, it->text.at, it->text.length);
}

static fm_status add_dense_masks(const fm_adding *adding)
{
    const fm_arrays *arrays = &adding->arrays;
    if (arrays->mask_width == 0 || arrays->mask_height == 0)
        return fm_fail(adding->err, FM_ERROR_ARGUMENT, "`masks` need a mask_width and mask_height");

    encoder it = {0};
    fm_status status = fm_mask_start(adding->context, &it.mask, arrays->mask_width,
                                     arrays->mask_height, adding->err);
    for (size_t row = 0; status == FM_OK && row < arrays->count; row++)
        status = fm_allocated(add_dense_mask(adding, row, &it), adding->err);
    fm_free(it.mask.at);
    fm_buffer_release(&it.text);
    fm_free(it.row);
    fm_free(it.pixels);
    return status;
}

/* ---- Shapes */

static const char *fault_of(const fm_shape_data *shape)
{
    const double *numbers = shape->polygon ? shape->polygon : shape->ellipse;
    if (!!shape->polygon + !!shape->ellipse + !!shape->runs + !!shape->rle != 1)
        return "must be one of a polygon, an ellipse, runs and an rle";
    if (shape->polygon ? shape->count % 2 != 0 : shape->ellipse && shape->count != ELLIPSE_NUMBERS)
        return "has the wrong count of numbers";
    for (size_t i = 0; numbers && i < shape->count; i++) {
        if (!isfinite(numbers[i]))
            return "holds a number that is not finite";
    }
    return numbers || (shape->width > 0 && shape->height > 0) ? NULL : "has no width or height";
}

static fm_status check_order(const fm_adding *adding, const char *name, size_t index, size_t object,
                             size_t previous)
{
    if (object < previous || object >= adding->arrays.count)
        return fm_fail(adding->err, FM_ERROR_ARGUMENT,
                       "%s[%zu] is for object %zu; they must rise, and stay below %zu", name, index,
                       object, adding->arrays.count);
    return FM_OK;
}

static fm_status add_shape(const fm_adding *adding, size_t index)
{
    const fm_shape_data *it = &adding->arrays.shapes[index];
    FM_TRY(check_order(adding, "shapes", index, it->object, index ? it[-1].object : 0));
    if (fault_of(it))
        return fm_refuse(adding->err, FM_NOWHERE, "shapes[%zu] %s", index, fault_of(it));

    const void *const data[] = {[FM_SHAPE_POLYGON] = it->polygon,
                                [FM_SHAPE_ELLIPSE] = it->ellipse,
                                [FM_SHAPE_RUNS] = it->runs,
                                [FM_SHAPE_PACKED_RUNS] = it->rle};
    fm_shape_kind kind = FM_SHAPE_POLYGON;
    while (kind < FM_SHAPE_PACKED_RUNS && !data[kind])
        kind++;
    const fm_window window = {it->left, it->top, it->width, it->height};
    return fm_allocated(fm_dataset_push_shape(adding->dataset,
                                              adding->dataset->objects.count + it->object, kind,
                                              window, data[kind], it->count),
                        adding->err);
}

static fm_status measure_shapes(const fm_adding *adding, size_t row, fm_painter *painter)
{
    const size_t object = adding->dataset->objects.count + row;
    size_t count;
    const fm_shape *shapes = fm_dataset_shapes_of(adding->dataset, object, &count);
    if (count == 0 || adding->arrays.normalized)
        return fm_refuse(adding->err, FM_NOWHERE,
                         "object %zu has no shape in pixels to take a box from; give `boxes`", row);

    const bool whole = count == 1 && shapes->window.left == 0 && shapes->window.top == 0;
    FM_TRY(fm_painter_start(adding->context, painter, whole ? shapes->window.width : 0,
                            shapes->window.height, 1, 1, adding->err));
    FM_TRY(fm_paint_object(painter, adding->dataset, object, adding->err));
    measure(adding, object, &painter->mask);
    return FM_OK;
}

static fm_status add_shapes(const fm_adding *adding)
{
    for (size_t i = 0; i < adding->arrays.shape_count; i++)
        FM_TRY(add_shape(adding, i));
    if (adding->arrays.boxes.values)
        return FM_OK;

    fm_painter painter = {0};
    fm_status status = FM_OK;
    for (size_t row = 0; status == FM_OK && row < adding->arrays.count; row++)
        status = measure_shapes(adding, row, &painter);
    fm_painter_release(&painter);
    return status;
}

fm_status fm_add_details(const fm_adding *adding)
{
    const fm_arrays *arrays = &adding->arrays;
    for (size_t i = 0; i < arrays->attribute_count; i++) {
        const fm_attribute_data *it = &arrays->attributes[i];
        FM_TRY(check_order(adding, "attributes", i, it->object, i ? it[-1].object : 0));
        FM_TRY(fm_allocated(fm_dataset_push_attribute(adding->dataset,
                                                      adding->dataset->objects.count + it->object,
                                                      fm_span_of(it->key), fm_span_of(it->value)),
                            adding->err));
    }
    return arrays->masks.values && arrays->count > 0 ? add_dense_masks(adding) : add_shapes(adding);
}
