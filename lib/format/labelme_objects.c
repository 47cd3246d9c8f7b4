/* From Labelme's marks to objects. As in its own converters, marks with one label and one group_id
 * are one object, and marks without a group are each their own. */
#include "codec/picture.h"
#include "dataset/masks.h"
#include "format/labelme.h"
#include "geometry/around.h"
#include "geometry/grid.h"
#include "kernel/pair.h"

static const fm_oddity VOID_REGION = {"void-regions", "shapes labelled __ignore__ or _background_",
                                      "they are no fruit, and were left out"};
static const fm_oddity KEYPOINT = {"keypoints", "points in the group of a larger shape",
                                   "they are its keypoints, and were left out"};
static const fm_oddity GROUPED = {"grouped-shapes",
                                  "shapes that join an earlier one of their label and group_id",
                                  "each group is one object; if the groups are bunches, give "
                                  "--ignore-groups"};

/* In place of a label: the group has a mark with an extent. */
#define ANY_EXTENT FM_NONE

static fm_span text_of(const fm_labelme *file, uint32_t number)
{
    return fm_strings_span(&file->strings, number);
}

static uint64_t group_key(uint32_t label, uint32_t group)
{
    return (uint64_t)label << 32 | group;
}

/* Makes what follows a message about this mark. */
static fm_json *at_mark(fm_labelme *file, const fm_labelme_mark *mark)
{
    file->json.record_noun = "shape";
    file->json.record = (size_t)(mark - file->marks.at) + 1;
    fm_json_seek(&file->json, mark->offset);
    return &file->json;
}

/* Why the mark is no object, or NULL. */
static const fm_oddity *reason_to_skip(const fm_labelme *file, const fm_labelme_mark *mark,
                                       const fm_map *groups)
{
    const fm_span label = text_of(file, mark->label);
    if (fm_span_is(label, "__ignore__") || fm_span_is(label, "_background_"))
        return &VOID_REGION;
    if (mark->kind == FM_LABELME_LINE || mark->points == 0)
        return &fm_oddity_lines;
    if (mark->kind == FM_LABELME_POINT &&
        fm_map_get(groups, group_key(ANY_EXTENT, mark->group)) != FM_NONE)
        return &KEYPOINT;
    return NULL;
}

/* Chains the marks of each group. The map holds the latest of each. */
static bool link_groups(fm_labelme *file, fm_map *groups)
{
    fm_labelme_mark *marks = file->marks.at;
    bool ok = true;
    for (uint32_t i = 0; ok && i < file->marks.count; i++) {
        if (marks[i].group != FM_NO_TEXT && marks[i].kind < FM_LABELME_POINT)
            ok = fm_map_put(groups, group_key(ANY_EXTENT, marks[i].group), i);
    }
    for (uint32_t i = 0; ok && i < file->marks.count; i++) {
        if (marks[i].group == FM_NO_TEXT || reason_to_skip(file, &marks[i], groups))
            continue;
        const uint64_t key = group_key(marks[i].label, marks[i].group);
        const uint32_t latest = fm_map_get(groups, key);
        marks[i].follows = latest != FM_NONE;
        if (marks[i].follows)
            marks[latest].next_in_group = i;
        ok = fm_map_put(groups, key, i);
    }
    return ok;
}

static fm_status decode_mask(fm_labelme *file, const fm_source *png, fm_error *err)
{
    fm_png_values samples;
    FM_TRY(fm_png_samples(file->json.context, png, &samples, err));
    const fm_picture *picture = &samples.picture;
    const size_t sample_bytes = samples.depth == 16 ? 2 : 1;
    const size_t pixel_bytes = sample_bytes * picture->channels;
    const fm_grid grid = {picture->pixels, picture->width, picture->height,
                          sample_bytes,    pixel_bytes,    pixel_bytes * picture->width};
    const bool ok = fm_grid_mask(&grid, &file->mask);
    fm_free(samples.picture.pixels);
    return fm_allocated(ok, err);
}

/* The mask is a crop whose corner is the first point, cut to whole pixels as Labelme cuts it. */
static void push_mask(fm_labelme *file, const fm_labelme_mark *mark, fm_box corners,
                      fm_dataset *dataset)
{
    fm_json *json = &file->json;
    if (!mark->mask_offset || fabs(corners.x) > INT32_MAX || fabs(corners.y) > INT32_MAX) {
        fm_json_refuse(at_mark(file, mark), "it lacks its mask or its place; draw it again");
        return;
    }
    const fm_source png = fm_labelme_picture(file, mark->mask_offset);
    if (json->status == FM_OK)
        fm_json_adopt(json, decode_mask(file, &png, json->err));
    if (json->status == FM_OK)
        fm_json_allocated(json, fm_dataset_push_mask(dataset, dataset->objects.count, &file->mask,
                                                     (int32_t)corners.x, (int32_t)corners.y));
}

static void push_shape(fm_labelme *file, const fm_labelme_mark *mark, fm_dataset *dataset)
{
    fm_json *json = &file->json;
    const double *xy = file->numbers.at + mark->first_number;
    if (mark->kind == FM_LABELME_CIRCLE && mark->points != 2) {
        fm_json_refuse(at_mark(file, mark), "a circle needs its centre and a point of its rim; "
                                            "draw it again");
    } else if (mark->kind == FM_LABELME_CIRCLE) {
        const double radius = hypot(xy[2] - xy[0], xy[3] - xy[1]);
        fm_json_push_ellipse(json, dataset, (double[]){xy[0], xy[1], radius, radius, 0});
    } else if (mark->kind == FM_LABELME_MASK) {
        push_mask(file, mark, fm_box_around_points(xy, mark->points), dataset);
    } else if (mark->kind == FM_LABELME_RECTANGLE) {
        fm_json_push_turned_box(json, dataset, fm_box_around_points(xy, mark->points), 0, 0, 0);
    } else {
        if (mark->kind == FM_LABELME_POLYGON && mark->points < 3)
            fm_json_tally(at_mark(file, mark), &dataset->oddities, &fm_oddity_thin_polygon);
        fm_json_push_polygon(json, dataset, xy, mark->points);
    }
}

static void push_attributes(fm_labelme *file, const fm_labelme_mark *mark, fm_dataset *dataset)
{
    for (size_t i = 0; i < mark->attributes; i++) {
        const fm_attribute *attribute = &file->attributes.at[mark->first_attribute + i];
        fm_json_allocated(&file->json, fm_dataset_push_attribute(dataset, dataset->objects.count,
                                                                 text_of(file, attribute->key),
                                                                 text_of(file, attribute->value)));
    }
}

static void outline_group(fm_labelme *file, const fm_labelme_mark *mark, fm_dataset *dataset,
                          fm_object *object)
{
    push_shape(file, mark, dataset);
    while (mark->next_in_group) {
        mark = &file->marks.at[mark->next_in_group];
        push_shape(file, mark, dataset);
    }
    fm_json_enclose(&file->json, dataset, &file->mask, object);
    object->area = NAN; /* Size ranges go by the box, whatever the kind of mark. */
}

/* It has the score and attributes of its first mark. */
static void make_object(fm_labelme *file, const fm_labelme_mark *mark, fm_dataset *dataset,
                        uint32_t image)
{
    const uint32_t class_index = fm_dataset_class_with_name(dataset, text_of(file, mark->label));
    fm_object object = fm_object_of(image, class_index, (fm_box){0});
    object.score = mark->score;
    object.flags = mark->difficult ? FM_OBJECT_DIFFICULT : 0;
    if (mark->kind == FM_LABELME_RECTANGLE && !mark->next_in_group)
        object.box = fm_box_around_points(file->numbers.at + mark->first_number, mark->points);
    else
        outline_group(file, mark, dataset, &object);

    if (mark->kind == FM_LABELME_POINT) {
        fm_json_drop_shapes(dataset);
        object.box = fm_box_center(object.box);
        object.flags |= FM_OBJECT_POINT;
    }
    push_attributes(file, mark, dataset);
    fm_json_push_object(&file->json, dataset, &object);
}

void fm_labelme_make_objects(fm_labelme *file, bool use_groups, fm_dataset *dataset, uint32_t image)
{
    fm_map groups = {0};
    fm_json_allocated(&file->json, !use_groups || link_groups(file, &groups));
    for (size_t i = 0; i < file->marks.count && file->json.status == FM_OK; i++) {
        const fm_labelme_mark *mark = &file->marks.at[i];
        const fm_oddity *oddity = mark->follows ? &GROUPED : reason_to_skip(file, mark, &groups);
        if (oddity)
            fm_json_tally(at_mark(file, mark), &dataset->oddities, oddity);
        else
            make_object(file, mark, dataset, image);
    }
    fm_map_release(&groups);
}
