/* The object columns, and the shapes and attributes beside them. */
#include "dataset/dataset.h"

unsigned fm_objects_columns(const fm_objects *objects)
{
    return (objects->score ? FM_COLUMN_SCORE : 0U) | (objects->area ? FM_COLUMN_AREA : 0U) |
           (objects->track ? FM_COLUMN_TRACK : 0U) | (objects->flags ? FM_COLUMN_FLAGS : 0U);
}

void fm_objects_move(fm_objects *objects, size_t to, size_t from)
{
    objects->image[to] = objects->image[from];
    objects->class_index[to] = objects->class_index[from];
    objects->box[to] = objects->box[from];
    if (objects->score)
        objects->score[to] = objects->score[from];
    if (objects->area)
        objects->area[to] = objects->area[from];
    if (objects->track)
        objects->track[to] = objects->track[from];
    if (objects->flags)
        objects->flags[to] = objects->flags[from];
}

/* A column that opens late gives `blank` to the objects before it. */
static bool resize_column(const fm_objects *objects, size_t capacity, void *column, bool is_open,
                          const void *blank, size_t size)
{
    if (!fm_resize(column, capacity, size))
        return false;
    char *cells;
    memcpy(&cells, column, sizeof cells);
    for (size_t i = 0; !is_open && i < objects->count; i++)
        memcpy(cells + i * size, blank, size);
    return true;
}

bool fm_objects_reserve(fm_objects *objects, size_t total, unsigned columns)
{
    const unsigned open = fm_objects_columns(objects);
    if (total <= objects->capacity && !(columns & ~open))
        return true;
    if (total >= FM_NONE)
        return false;

    const size_t capacity =
        total <= objects->capacity ? objects->capacity : fm_max(total, 2 * objects->capacity + 16);
    const fm_object blank = fm_object_of(0, 0, (fm_box){0});
    const struct {
        unsigned bit;
        void *column;
        const void *blank;
        size_t size;
    } optional[] = {
        {FM_COLUMN_SCORE, &objects->score, &blank.score, sizeof blank.score},
        {FM_COLUMN_AREA, &objects->area, &blank.area, sizeof blank.area},
        {FM_COLUMN_TRACK, &objects->track, &blank.track, sizeof blank.track},
        {FM_COLUMN_FLAGS, &objects->flags, &blank.flags, sizeof blank.flags},
    };

    bool ok = fm_resize(&objects->image, capacity, sizeof *objects->image) &&
              fm_resize(&objects->class_index, capacity, sizeof *objects->class_index) &&
              fm_resize(&objects->box, capacity, sizeof *objects->box);
    for (size_t i = 0; ok && i < FM_LENGTH(optional); i++) {
        if ((open | columns) & optional[i].bit)
            ok = resize_column(objects, capacity, optional[i].column, open & optional[i].bit,
                               optional[i].blank, optional[i].size);
    }
    if (ok)
        objects->capacity = capacity;
    return ok;
}

bool fm_dataset_push(fm_dataset *dataset, const fm_object *object)
{
    fm_objects *objects = &dataset->objects;
    const unsigned needed = (isnan(object->score) ? 0U : FM_COLUMN_SCORE) |
                            (isnan(object->area) ? 0U : FM_COLUMN_AREA) |
                            (object->track == FM_NO_TRACK ? 0U : FM_COLUMN_TRACK) |
                            (object->flags ? FM_COLUMN_FLAGS : 0U);
    if (!fm_objects_reserve(objects, objects->count + 1, needed))
        return false;

    fm_objects_put(objects, object);
    return true;
}

bool fm_dataset_push_shape(fm_dataset *dataset, size_t object, fm_shape_kind kind, fm_window window,
                           const void *data, size_t count)
{
    fm_shape shape = {.object = (uint32_t)object, .kind = kind, .window = window, .count = count};
    bool stored;
    if (kind == FM_SHAPE_RUNS) {
        shape.first = dataset->runs.count;
        stored = FM_EXTEND(dataset->runs, data, count);
    } else if (kind == FM_SHAPE_PACKED_RUNS) {
        shape.first = dataset->packed.count;
        stored = FM_EXTEND(dataset->packed, data, count);
    } else {
        shape.first = dataset->coordinates.count;
        stored = FM_EXTEND(dataset->coordinates, data, count);
    }
    return stored && FM_PUSH(dataset->shapes, shape);
}

bool fm_dataset_push_attribute(fm_dataset *dataset, size_t object, fm_span key, fm_span value)
{
    fm_attribute attribute = {.object = (uint32_t)object};
    return fm_dataset_set_text(dataset, &attribute.key, key) &&
           fm_dataset_set_text(dataset, &attribute.value, value) &&
           FM_PUSH(dataset->attributes, attribute);
}

static uint32_t object_of(const char *records, size_t size, size_t i)
{
    return *(const uint32_t *)(records + i * size);
}

/* Finds an object's run among records that are sorted by the object index they begin with. */
static const void *records_of(const void *records, size_t total, size_t size, size_t object,
                              size_t *count)
{
    const char *bytes = records;
    size_t first = 0;
    size_t past = total;
    if (object > 0 && object < total && object_of(bytes, size, object - 1) < object &&
        object_of(bytes, size, object) >= object)
        first = past = object; /* As is usual, the objects before it have one record each. */
    while (first < past) {
        const size_t middle = first + (past - first) / 2;
        if (object_of(bytes, size, middle) < object)
            first = middle + 1;
        else
            past = middle;
    }
    *count = 0;
    while (first + *count < total && object_of(bytes, size, first + *count) == object)
        ++*count;
    return *count ? bytes + first * size : NULL;
}

const fm_shape *fm_dataset_shapes_of(const fm_dataset *dataset, size_t object, size_t *count)
{
    return records_of(dataset->shapes.at, dataset->shapes.count, sizeof(fm_shape), object, count);
}

const fm_attribute *fm_dataset_attributes_of(const fm_dataset *dataset, size_t object,
                                             size_t *count)
{
    return records_of(dataset->attributes.at, dataset->attributes.count, sizeof(fm_attribute),
                      object, count);
}
