/* What becomes of each object when it is written, and what is lost. */
#include "report/export.h"

enum { ELLIPSE_VERTICES = 64 };

static const fm_oddity POINTS = {"lost-points", "points, which the format cannot hold",
                                 "they were left out"};
static const fm_oddity CROWDS_DROPPED = {
    "lost-crowds", "crowds and ignored objects, which the format cannot mark",
    "they were left out, so detections of them become false positives"};
static const fm_oddity CROWDS_MARKED = {
    "lost-crowds", "crowds and ignored objects, which the format cannot mark",
    "they were written as difficult, which is neither a hit nor a miss"};
static const fm_oddity DIFFICULT = {"lost-difficult",
                                    "difficult objects, which the format cannot mark",
                                    "they were written as ordinary ones"};
static const fm_oddity SHAPES = {
    "lost-shapes", "polygons and masks, which the format cannot hold",
    "their boxes were written; coco, labelme and yolo-seg keep shapes"};
static const fm_oddity TRACKS = {"lost-tracks", "track ids, which the format cannot hold",
                                 "they were left out"};
static const fm_oddity ATTRIBUTES = {"lost-attributes",
                                     "objects with attributes, which the format cannot hold",
                                     "the attributes were left out"};
static const fm_oddity AREAS = {"lost-areas",
                                "areas other than the box's, which the format cannot hold",
                                "size ranges will go by the box"};
static const fm_oddity COUNTS = {
    "lost-counts", "counts without objects, which the format cannot hold", "they were left out"};
static const fm_oddity HOLES = {"lost-holes", "holes in masks, which polygons cannot hold",
                                "they were filled"};

static bool can_hold(const fm_export *it, uint8_t flags)
{
    const unsigned holds = it->writer->holds;
    if ((flags & FM_OBJECT_POINT) && !(holds & FM_HOLDS_POINTS) &&
        !(it->only_points && (holds & FM_HOLDS_LONE_POINTS)))
        return false;
    return !(flags & (FM_OBJECT_CROWD | FM_OBJECT_IGNORE)) || (holds & FM_HOLDS_DIFFICULT);
}

/* Moves to the image's next object of a class that is kept. */
static bool advance(const fm_export *it, const fm_export_image *image, fm_export_object *object)
{
    const fm_grouping *by_image = &it->dataset->by_image;
    while (image->source != FM_NONE &&
           by_image->start[image->source] + object->position < by_image->start[image->source + 1]) {
        object->index =
            fm_grouping_at(by_image, by_image->start[image->source] + object->position++);
        object->row = fm_dataset_object(it->dataset, object->index);
        object->row.box = fm_box_scaled(object->row.box, image->scale);
        object->row.class_index = it->class_of[object->row.class_index];
        if (object->row.class_index != FM_NONE)
            return true;
    }
    return false;
}

bool fm_export_next(const fm_export *it, const fm_export_image *image, fm_export_object *object)
{
    while (advance(it, image, object)) {
        if (can_hold(it, object->row.flags))
            return true;
    }
    return false;
}

void fm_export_write_attributes(fm_export *it, size_t object)
{
    size_t count;
    const fm_attribute *attributes = fm_dataset_attributes_of(it->dataset, object, &count);
    if (count == 0)
        return;
    fm_json_write_object(&it->json, "attributes", FM_JSON_INLINE);
    for (size_t i = 0; i < count; i++)
        fm_json_write_text(&it->json, fm_dataset_text(it->dataset, attributes[i].key),
                           fm_dataset_text(it->dataset, attributes[i].value));
    fm_json_write_end(&it->json);
}

/* ---- Losses */

void fm_export_lose(fm_export *it, const fm_oddity *loss, const fm_export_image *image)
{
    fm_tally_add(&it->losses, loss, (fm_place){fm_export_text(it, image->name).at, 0}, 1);
}

static void count_losses(fm_export *it, const fm_export_image *image,
                         const fm_export_object *object)
{
    const fm_object *row = &object->row;
    if (!can_hold(it, row->flags)) {
        fm_export_lose(it, row->flags & FM_OBJECT_POINT ? &POINTS : &CROWDS_DROPPED, image);
        return;
    }
    size_t shapes, attributes;
    fm_dataset_shapes_of(it->dataset, object->index, &shapes);
    fm_dataset_attributes_of(it->dataset, object->index, &attributes);
    const double area = row->box.w * row->box.h;
    const struct {
        bool present;
        unsigned needs;
        const fm_oddity *loss;
    } features[] = {
        {row->flags & (FM_OBJECT_CROWD | FM_OBJECT_IGNORE), FM_HOLDS_CROWDS, &CROWDS_MARKED},
        {row->flags & FM_OBJECT_DIFFICULT, FM_HOLDS_DIFFICULT, &DIFFICULT},
        {shapes > 0, FM_HOLDS_SHAPES, &SHAPES},
        {row->track != FM_NO_TRACK, FM_HOLDS_TRACKS, &TRACKS},
        {attributes > 0, FM_HOLDS_ATTRIBUTES, &ATTRIBUTES},
        {fabs(row->area * image->scale.x * image->scale.y - area) > 1, FM_HOLDS_AREAS, &AREAS},
    };
    for (size_t i = 0; i < FM_LENGTH(features); i++) {
        if (features[i].present && !(it->writer->holds & features[i].needs))
            fm_export_lose(it, features[i].loss, image);
    }
}

static fm_status check_units(const fm_export *it, const fm_export_image *image)
{
    const bool normalized = it->dataset->images.at[image->source].flags & FM_IMAGE_NORMALIZED;
    if (image->width > 0 || normalized == it->writer->in_fractions)
        return FM_OK;
    return fm_refuse(it->err, fm_dataset_place(it->dataset),
                     "%s is in %s, so it needs the size of image %s; give --images or --image-size",
                     it->writer->name,
                     it->writer->in_fractions ? "fractions of the image" : "pixels",
                     fm_export_text(it, image->name).at);
}

fm_status fm_export_survey(fm_export *it)
{
    const fm_dataset *dataset = it->dataset;
    it->only_points = true;
    for (size_t i = 0; it->only_points && i < dataset->objects.count; i++)
        it->only_points = fm_objects_flags(&dataset->objects, i) & FM_OBJECT_POINT;

    const bool holds_counts =
        dataset->objects.count == 0 && (it->writer->holds & FM_HOLDS_LONE_POINTS);
    fm_tally_add(&it->losses, &COUNTS, FM_NOWHERE, holds_counts ? 0 : dataset->counts.count);
    for (size_t i = 0; i < it->images.count; i++) {
        const fm_export_image *image = &it->images.at[i];
        fm_export_object object = {0};
        while (advance(it, image, &object))
            count_losses(it, image, &object);
        if (object.position > 0)
            FM_TRY(check_units(it, image));
    }

    const size_t lost = fm_tally_count(&it->losses, &POINTS) + fm_tally_count(&it->losses, &COUNTS);
    if (lost > 0 && lost == dataset->objects.count + dataset->counts.count)
        return fm_refuse(it->err, fm_dataset_place(dataset),
                         "it has only points or counts, which %s cannot hold; choose --to csv",
                         it->writer->name);
    return FM_OK;
}

/* ---- Shapes */

static bool is_runs(const fm_shape *shape)
{
    return shape->kind == FM_SHAPE_RUNS || shape->kind == FM_SHAPE_PACKED_RUNS;
}

bool fm_export_has_runs(const fm_export *it, size_t object)
{
    size_t count;
    const fm_shape *shapes = fm_dataset_shapes_of(it->dataset, object, &count);
    for (size_t i = 0; i < count; i++) {
        if (is_runs(&shapes[i]))
            return true;
    }
    return false;
}

/* COCO's packed runs cover their whole image, and so know its size. */
fm_status fm_export_paint(fm_export *it, const fm_export_image *image, size_t object)
{
    size_t count;
    const fm_shape *shape = fm_dataset_shapes_of(it->dataset, object, &count);
    const bool by_runs = image->width == 0 && shape->kind == FM_SHAPE_PACKED_RUNS;
    FM_TRY(fm_painter_start(it->context, &it->painter, by_runs ? shape->window.width : image->width,
                            by_runs ? shape->window.height : image->height, image->scale.x,
                            image->scale.y, it->err));
    return fm_paint_object(&it->painter, it->dataset, object, it->err);
}

static fm_status outline_runs(fm_export *it, const fm_export_image *image, size_t object)
{
    FM_TRY(fm_export_paint(it, image, object));
    FM_TRY(fm_allocated(fm_mask_outline(&it->painter.mask, &it->outline), it->err));
    size_t kept = 0;
    for (size_t i = 0; i < it->outline.rings.count; i++) {
        if (it->outline.rings.at[i].hole)
            fm_export_lose(it, &HOLES, image);
        else
            it->outline.rings.at[kept++] = it->outline.rings.at[i];
    }
    it->outline.rings.count = kept;
    return FM_OK;
}

static void ellipse_vertex(const double ellipse[5], size_t vertex, double xy[2])
{
    const double turn = 2 * M_PI * (double)vertex / ELLIPSE_VERTICES;
    const double along = ellipse[2] * cos(turn), across = ellipse[3] * sin(turn);
    xy[0] = ellipse[0] + along * cos(ellipse[4]) - across * sin(ellipse[4]);
    xy[1] = ellipse[1] + along * sin(ellipse[4]) + across * cos(ellipse[4]);
}

static bool add_ring(fm_export *it, const fm_shape *shape, fm_scale scale)
{
    fm_outline *outline = &it->outline;
    const bool is_ellipse = shape->kind == FM_SHAPE_ELLIPSE;
    const size_t vertices = is_ellipse ? ELLIPSE_VERTICES : shape->count / 2;
    if (vertices < 3)
        return true;

    const double *numbers = it->dataset->coordinates.at + shape->first;
    bool ok = FM_PUSH(outline->rings, (fm_ring){outline->xy.count, 2 * vertices, false});
    for (size_t i = 0; ok && i < vertices; i++) {
        double xy[2];
        if (is_ellipse)
            ellipse_vertex(numbers, i, xy);
        else
            memcpy(xy, numbers + 2 * i, sizeof xy);
        ok = FM_PUSH(outline->xy, xy[0] * scale.x) && FM_PUSH(outline->xy, xy[1] * scale.y);
    }
    return ok;
}

fm_status fm_export_outline(fm_export *it, const fm_export_image *image, size_t object)
{
    if (fm_export_has_runs(it, object))
        return outline_runs(it, image, object);
    size_t count;
    const fm_shape *shapes = fm_dataset_shapes_of(it->dataset, object, &count);
    it->outline.rings.count = it->outline.xy.count = 0;
    for (size_t i = 0; i < count; i++)
        FM_TRY(fm_allocated(add_ring(it, &shapes[i], image->scale), it->err));
    return FM_OK;
}
