#include "format/json_shapes.h"

#include "geometry/around.h"
#include "geometry/counts.h"
#include "geometry/turn.h"

static void push_numbers(fm_json *json, fm_dataset *dataset, fm_shape_kind kind,
                         const double *numbers, size_t count)
{
    if (count > 0)
        fm_json_allocated(json, fm_dataset_push_shape(dataset, dataset->objects.count, kind,
                                                      (fm_window){0}, numbers, count));
}

void fm_json_push_polygon(fm_json *json, fm_dataset *dataset, const double *xy, size_t points)
{
    push_numbers(json, dataset, FM_SHAPE_POLYGON, xy, 2 * points);
}

void fm_json_push_polygon_of_lists(fm_json *json, fm_dataset *dataset, fm_json_numbers *xs,
                                   const fm_json_numbers *ys)
{
    const size_t points = xs->count;
    if (points != ys->count) {
        fm_json_refuse(json, "a polygon has %zu values of x and %zu of y; export it again", points,
                       ys->count);
        return;
    }
    if (!fm_json_allocated(json, FM_RESERVE(*xs, 2 * points)))
        return;
    for (size_t i = points; i-- > 0;) {
        xs->at[2 * i] = xs->at[i];
        xs->at[2 * i + 1] = ys->at[i];
    }
    fm_json_push_polygon(json, dataset, xs->at, points);
}

void fm_json_push_turned_box(fm_json *json, fm_dataset *dataset, fm_box box, double pivot_x,
                             double pivot_y, double degrees)
{
    double xy[8];
    fm_box_turn(box, pivot_x, pivot_y, degrees, xy);
    fm_json_push_polygon(json, dataset, xy, 4);
}

void fm_json_push_ellipse(fm_json *json, fm_dataset *dataset, const double ellipse[5])
{
    push_numbers(json, dataset, FM_SHAPE_ELLIPSE, ellipse, 5);
}

static size_t first_pending_shape(const fm_dataset *dataset)
{
    size_t first = dataset->shapes.count;
    while (first > 0 && dataset->shapes.at[first - 1].object == dataset->objects.count)
        first--;
    return first;
}

static fm_status read_mask(const fm_json *json, const fm_dataset *dataset, const fm_shape *shape,
                           fm_mask *mask)
{
    FM_TRY(
        fm_mask_start(json->context, mask, shape->window.width, shape->window.height, json->err));
    if (shape->kind == FM_SHAPE_RUNS)
        return fm_mask_from_counts(mask, dataset->runs.at + shape->first, shape->count, json->err);
    const fm_span text = {dataset->packed.at + shape->first, shape->count};
    return fm_mask_unpack(json->context, mask, text, json->err);
}

/* Only a mask sets `*area`. */
static fm_box box_around(fm_json *json, const fm_dataset *dataset, const fm_shape *shape,
                         fm_mask *room, double *area)
{
    if (shape->kind == FM_SHAPE_POLYGON)
        return fm_box_around_points(dataset->coordinates.at + shape->first, shape->count / 2);
    if (shape->kind == FM_SHAPE_ELLIPSE)
        return fm_box_around_ellipse(dataset->coordinates.at + shape->first);

    fm_json_adopt(json, read_mask(json, dataset, shape, room));
    if (json->status != FM_OK)
        return (fm_box){0};
    const fm_extent extent = fm_mask_extent(json->context, room);
    *area = extent.area;
    return (fm_box){extent.box.x + shape->window.left, extent.box.y + shape->window.top,
                    extent.box.w, extent.box.h};
}

bool fm_json_enclose(fm_json *json, const fm_dataset *dataset, fm_mask *room, fm_object *object)
{
    const size_t first = first_pending_shape(dataset), past = dataset->shapes.count;
    double area = NAN;
    for (size_t i = first; i < past && json->status == FM_OK; i++) {
        const fm_box box = box_around(json, dataset, &dataset->shapes.at[i], room, &area);
        object->box = i == first ? box : fm_box_around_both(object->box, box);
    }
    if (past - first == 1 && isnan(object->area))
        object->area = area;
    return past > first;
}

void fm_json_drop_shapes(fm_dataset *dataset)
{
    for (const size_t first = first_pending_shape(dataset); dataset->shapes.count > first;) {
        const fm_shape *shape = &dataset->shapes.at[--dataset->shapes.count];
        if (shape->kind == FM_SHAPE_RUNS)
            dataset->runs.count = shape->first;
        else if (shape->kind == FM_SHAPE_PACKED_RUNS)
            dataset->packed.count = shape->first;
        else
            dataset->coordinates.count = shape->first;
    }
}

void fm_json_push_object(fm_json *json, fm_dataset *dataset, const fm_object *object)
{
    if (object->box.w < 0 || object->box.h < 0)
        fm_json_refuse(json, "a box has a negative size, %g x %g; check the layout of the boxes",
                       object->box.w, object->box.h);
    if (json->status == FM_OK)
        fm_json_allocated(json, object->image != FM_NONE && object->class_index != FM_NONE &&
                                    fm_dataset_push(dataset, object));
}
