/* The object columns of a caller's arrays. They are copied a block of rows at a time, so that an
 * array whose columns are interleaved is fetched from memory once. */
#include "dataset/adding.h"
#include "kernel/pair.h"

enum { REMEMBERED_CLASSES = 128 };

/* Rows `first` up to `first + count` of the arrays, which become objects from `to` on. */
typedef struct block {
    size_t first, count, to;
} block;

/* Most ids repeat one seen just before, and skip the hash table. */
typedef struct recent {
    int64_t image_id, class_id[REMEMBERED_CLASSES];
    uint32_t image, class_index[REMEMBERED_CLASSES];
} recent;

static fm_status refuse_position(const fm_adding *adding, const char *name, size_t row,
                                 int64_t value, size_t count)
{
    return fm_refuse(adding->err, FM_NOWHERE, "`%s` holds %lld at index %zu, but its list has %zu",
                     name, (long long)value, row, count);
}

/* ---- Images */

static fm_status spread_offsets(const fm_adding *adding)
{
    const fm_arrays *arrays = &adding->arrays;
    uint32_t *image = adding->dataset->objects.image;
    const size_t to = adding->dataset->objects.count;
    size_t done = 0;
    for (size_t i = 0; i <= arrays->image_count; i++) {
        int64_t end;
        FM_TRY(fm_view_read_integers(&arrays->offsets, i, 1, &end, "offsets", adding->err));
        const size_t least = i == arrays->image_count ? arrays->count : done;
        if (end < 0 || (size_t)end < least || (size_t)end > (i == 0 ? 0 : arrays->count))
            return fm_refuse(adding->err, FM_NOWHERE,
                             "`offsets` holds %lld at index %zu; it must rise from 0 to %zu",
                             (long long)end, i, arrays->count);
        for (; done < (size_t)end; done++)
            image[to + done] = adding->listed[i - 1];
    }
    return FM_OK;
}

static fm_status copy_image_ids(const fm_adding *adding, block rows, recent *seen)
{
    int64_t ids[FM_VIEW_BLOCK];
    FM_TRY(fm_view_read_integers(&adding->arrays.images, rows.first, rows.count, ids, "images",
                                 adding->err));
    uint32_t *image = adding->dataset->objects.image + rows.to;
    for (size_t i = 0; i < rows.count; i++) {
        if (ids[i] != seen->image_id || seen->image == FM_NONE)
            FM_TRY(fm_add_image_with_id(adding, seen->image_id = ids[i], &seen->image));
        image[i] = seen->image;
    }
    return FM_OK;
}

static fm_status copy_image_indices(const fm_adding *adding, block rows)
{
    const fm_arrays *arrays = &adding->arrays;
    int64_t at[FM_VIEW_BLOCK] = {0};
    if (arrays->image_indices.values)
        FM_TRY(fm_view_read_integers(&arrays->image_indices, rows.first, rows.count, at,
                                     "image_indices", adding->err));
    for (size_t i = 0; i < rows.count; i++) {
        if ((uint64_t)at[i] >= arrays->image_count)
            return refuse_position(adding, "image_indices", rows.first + i, at[i],
                                   arrays->image_count);
        adding->dataset->objects.image[rows.to + i] = adding->listed[at[i]];
    }
    return FM_OK;
}

/* ---- Classes */

fm_status fm_add_default_class(const fm_adding *adding, uint32_t *class_index)
{
    const fm_arrays *arrays = &adding->arrays;
    const char *name = arrays->class_name_count == 1 ? arrays->class_names[0] : NULL;
    *class_index = fm_dataset_class_with_name(adding->dataset, fm_span_of(name));
    return fm_allocated(*class_index != FM_NONE, adding->err);
}

static fm_status find_class(const fm_adding *adding, size_t row, int64_t id, uint32_t *class_index)
{
    const fm_arrays *arrays = &adding->arrays;
    if (arrays->class_name_count == 0)
        *class_index = fm_dataset_class_with_id(adding->dataset, id);
    else if ((uint64_t)id < arrays->class_name_count)
        *class_index =
            fm_dataset_class_with_name(adding->dataset, fm_span_of(arrays->class_names[id]));
    else
        return refuse_position(adding, "classes", row, id, arrays->class_name_count);
    return fm_allocated(*class_index != FM_NONE, adding->err);
}

static fm_status copy_classes(const fm_adding *adding, block rows, recent *seen)
{
    uint32_t *class_index = adding->dataset->objects.class_index + rows.to;
    if (!adding->arrays.classes.values) {
        FM_TRY(fm_add_default_class(adding, class_index));
        for (size_t i = 1; i < rows.count; i++)
            class_index[i] = class_index[0];
        return FM_OK;
    }

    int64_t ids[FM_VIEW_BLOCK];
    FM_TRY(fm_view_read_integers(&adding->arrays.classes, rows.first, rows.count, ids, "classes",
                                 adding->err));
    for (size_t i = 0; i < rows.count; i++) {
        const size_t slot = (uint64_t)ids[i] % REMEMBERED_CLASSES;
        if (seen->class_index[slot] == FM_NONE || seen->class_id[slot] != ids[i])
            FM_TRY(find_class(adding, rows.first + i, seen->class_id[slot] = ids[i],
                              &seen->class_index[slot]));
        class_index[i] = seen->class_index[slot];
    }
    return FM_OK;
}

/* ---- Numbers */

static void copy_boxes(const fm_adding *adding, block rows)
{
    const fm_arrays *arrays = &adding->arrays;
    fm_box *box = adding->dataset->objects.box + rows.to;
    if (!arrays->boxes.values) {
        memset(box, 0, rows.count * sizeof *box);
        return;
    }
    double values[4 * FM_VIEW_BLOCK];
    const size_t width = fm_layout_width(arrays->layout);
    fm_view_read(&arrays->boxes, rows.first, rows.count, width, values);
    for (size_t i = 0; i < rows.count; i++)
        box[i] = fm_box_read(values + i * width, arrays->layout);
}

static void copy_or_blank(const fm_view *view, block rows, double *column)
{
    if (view->values)
        fm_view_read(view, rows.first, rows.count, 1, column + rows.to);
    for (size_t i = 0; !view->values && column && i < rows.count; i++)
        column[rows.to + i] = NAN;
}

static fm_status copy_scores(const fm_adding *adding, block rows)
{
    double *score = adding->dataset->objects.score;
    copy_or_blank(&adding->arrays.scores, rows, score);
    for (size_t i = 0; adding->arrays.scores.values && i < rows.count; i++) {
        if (!isfinite(score[rows.to + i]))
            return fm_refuse(
                adding->err, FM_NOWHERE,
                "`scores` holds %g at index %zu; drop that object, and check the model "
                "for divergence",
                score[rows.to + i], rows.first + i);
    }
    return FM_OK;
}

static fm_status copy_areas(const fm_adding *adding, block rows)
{
    double *area = adding->dataset->objects.area;
    copy_or_blank(&adding->arrays.areas, rows, area);
    for (size_t i = rows.to; adding->arrays.areas.values && i < rows.to + rows.count; i++) {
        if (area[i] < 0 || isinf(area[i]))
            return fm_refuse(adding->err, FM_NOWHERE,
                             "`areas` holds %g at index %zu; correct it, or leave the areas out",
                             area[i], rows.first + i - rows.to);
        area[i] = area[i] == 0 ? NAN : area[i];
    }
    return FM_OK;
}

static fm_status copy_tracks(const fm_adding *adding, block rows)
{
    int64_t *track = adding->dataset->objects.track;
    if (adding->arrays.tracks.values)
        return fm_view_read_integers(&adding->arrays.tracks, rows.first, rows.count,
                                     track + rows.to, "tracks", adding->err);
    for (size_t i = 0; track && i < rows.count; i++)
        track[rows.to + i] = FM_NO_TRACK;
    return FM_OK;
}

static void raise_flag(const fm_view *view, block rows, uint8_t flag, uint8_t *flags)
{
    if (!view->values)
        return;
    double values[FM_VIEW_BLOCK];
    fm_view_read(view, rows.first, rows.count, 1, values);
    for (size_t i = 0; i < rows.count; i++)
        flags[i] |= values[i] != 0 ? flag : 0;
}

static bool has_points(const fm_arrays *arrays)
{
    return arrays->boxes.values && arrays->layout == FM_LAYOUT_XY;
}

static void copy_flags(const fm_adding *adding, block rows)
{
    if (!adding->dataset->objects.flags)
        return;
    uint8_t *flags = adding->dataset->objects.flags + rows.to;
    memset(flags, has_points(&adding->arrays) ? FM_OBJECT_POINT : 0, rows.count);
    raise_flag(&adding->arrays.crowd, rows, FM_OBJECT_CROWD, flags);
    raise_flag(&adding->arrays.ignore, rows, FM_OBJECT_IGNORE, flags);
    raise_flag(&adding->arrays.difficult, rows, FM_OBJECT_DIFFICULT, flags);
}

static fm_status copy_block(const fm_adding *adding, block rows, recent *seen)
{
    if (adding->arrays.images.values)
        FM_TRY(copy_image_ids(adding, rows, seen));
    else if (!adding->arrays.offsets.values)
        FM_TRY(copy_image_indices(adding, rows));
    FM_TRY(copy_classes(adding, rows, seen));
    copy_boxes(adding, rows);
    copy_flags(adding, rows);
    FM_TRY(copy_scores(adding, rows));
    FM_TRY(copy_areas(adding, rows));
    return copy_tracks(adding, rows);
}

static unsigned needed_columns(const fm_arrays *it)
{
    const bool has_flags =
        it->crowd.values || it->ignore.values || it->difficult.values || has_points(it);
    return (it->scores.values ? FM_COLUMN_SCORE : 0U) |
           (it->areas.values || !it->boxes.values ? FM_COLUMN_AREA : 0U) |
           (it->tracks.values ? FM_COLUMN_TRACK : 0U) | (has_flags ? FM_COLUMN_FLAGS : 0U);
}

fm_status fm_add_columns(fm_adding *adding)
{
    const fm_arrays *arrays = &adding->arrays;
    fm_objects *objects = &adding->dataset->objects;
    uint32_t declared;
    for (size_t i = 0; i < arrays->class_name_count; i++)
        FM_TRY(find_class(adding, i, (int64_t)i, &declared));
    if (arrays->count > 0)
        FM_TRY(fm_allocated(
            fm_objects_reserve(objects, objects->count + arrays->count, needed_columns(arrays)),
            adding->err));
    if (arrays->offsets.values)
        FM_TRY(spread_offsets(adding));

    recent seen = {.image = FM_NONE};
    memset(seen.class_index, 0xFF, sizeof seen.class_index);
    for (size_t first = 0; first < arrays->count; first += FM_VIEW_BLOCK) {
        const block rows = {first, fm_min(arrays->count - first, FM_VIEW_BLOCK),
                            objects->count + first};
        FM_TRY(copy_block(adding, rows, &seen));
    }
    return FM_OK;
}
