/* Labelme, with the keys that X-AnyLabeling adds for scores, difficult objects and attributes.
 * Labelme keeps keys that it does not know. */
#include "report/export.h"

static void write_extras(fm_export *it, const fm_export_object *object)
{
    if (!isnan(object->row.score))
        fm_json_write_number(&it->json, "score", object->row.score);
    if (fm_is_set_aside(object->row.flags))
        fm_json_write_bool(&it->json, "difficult", true);
    fm_export_write_attributes(it, object->index);
}

/* The pieces of one object share a group. */
static void write_shape(fm_export *it, const fm_export_object *object, const char *type,
                        const double *xy, size_t count)
{
    fm_json_write_object(&it->json, NULL, FM_JSON_INLINE);
    fm_json_write_span(&it->json, "label", fm_export_class_name(it, object));
    fm_json_write_array(&it->json, "points", FM_JSON_INLINE);
    for (size_t i = 0; i < count; i += 2)
        fm_json_write_numbers(&it->json, NULL, xy + i, 2);
    fm_json_write_end(&it->json);
    fm_json_write_number(&it->json, "group_id",
                         it->outline.rings.count > 1 ? (double)object->position : NAN);
    fm_json_write_text(&it->json, "shape_type", type);
    fm_json_write_object(&it->json, "flags", FM_JSON_INLINE);
    fm_json_write_end(&it->json);
    write_extras(it, object);
    fm_json_write_end(&it->json);
}

static bool is_circle(const fm_export *it, const fm_export_object *object)
{
    size_t count;
    const fm_shape *shape = fm_dataset_shapes_of(it->dataset, object->index, &count);
    if (count != 1 || shape->kind != FM_SHAPE_ELLIPSE)
        return false;
    const double *ellipse = it->dataset->coordinates.at + shape->first;
    return ellipse[2] == ellipse[3] && fabs(object->row.box.w - object->row.box.h) < 1e-6;
}

static fm_status write_object(fm_export *it, const fm_export_image *image,
                              const fm_export_object *object)
{
    FM_TRY(fm_export_outline(it, image, object->index));
    const fm_box box = object->row.box;
    const double corners[] = {box.x, box.y, box.x + box.w, box.y + box.h};
    const double centre_and_rim[] = {box.x + box.w / 2, box.y + box.h / 2, corners[2],
                                     box.y + box.h / 2};
    if (object->row.flags & FM_OBJECT_POINT) {
        write_shape(it, object, "point", corners, 2);
    } else if (is_circle(it, object)) {
        write_shape(it, object, "circle", centre_and_rim, 4);
    } else if (it->outline.rings.count == 0) {
        write_shape(it, object, "rectangle", corners, 4);
    } else {
        for (size_t i = 0; i < it->outline.rings.count; i++) {
            const fm_ring ring = it->outline.rings.at[i];
            write_shape(it, object, "polygon", it->outline.xy.at + ring.first, ring.count);
        }
    }
    return FM_OK;
}

static fm_status write_image(fm_export *it, const fm_export_image *image)
{
    fm_json_writer *json = &it->json;
    *json = (fm_json_writer){.out = &it->text};
    fm_json_write_object(json, NULL, FM_JSON_LINES);
    fm_json_write_text(json, "version", "5.0.1");
    fm_json_write_object(json, "flags", FM_JSON_INLINE);
    fm_json_write_end(json);

    fm_json_write_array(json, "shapes", FM_JSON_LINES);
    for (fm_export_object object = {0}; fm_export_next(it, image, &object);)
        FM_TRY(write_object(it, image, &object));
    fm_json_write_end(json);

    fm_json_write_span(json, "imagePath",
                       image->picture != FM_NO_TEXT
                           ? fm_export_text(it, image->picture)
                           : fm_path_name(fm_export_text(it, image->name)));
    fm_json_write_null(json, "imageData");
    fm_json_write_number(json, "imageHeight", image->width ? (double)image->height : NAN);
    fm_json_write_number(json, "imageWidth", image->width ? (double)image->width : NAN);
    fm_json_write_end(json);
    return FM_OK;
}

const fm_writer fm_writer_labelme = {
    .name = "labelme",
    .extension = "json",
    .holds = FM_HOLDS_SHAPES | FM_HOLDS_POINTS | FM_HOLDS_DIFFICULT | FM_HOLDS_ATTRIBUTES,
    .image = write_image,
};
