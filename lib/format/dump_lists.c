/* A frame's detections, as parallel lists of boxes, scores, classes and masks. */
#include "format/dump.h"
#include "kernel/pair.h"

/* Reads the item of one object. */
typedef void item_fn(fm_dump *dump, size_t object);

static void read_box(fm_dump *dump, size_t object)
{
    (void)object;
    fm_json_numbers *numbers = &dump->xs;
    numbers->count = 0;
    fm_json_append_numbers(&dump->json, numbers);
    if (numbers->count != 4) {
        fm_json_refuse(&dump->json, "a box must be 4 numbers: left, top, right and bottom");
        return;
    }
    const fm_object added = fm_object_of(0, 0, fm_box_read(numbers->at, dump->dialect->layout));
    fm_json_push_object(&dump->json, dump->dataset, &added);
}

static void read_score(fm_dump *dump, size_t object)
{
    fm_objects *objects = &dump->dataset->objects;
    if (fm_json_allocated(&dump->json, fm_objects_reserve(objects, 0, FM_COLUMN_SCORE)))
        objects->score[object] = fm_json_finite(&dump->json);
}

static void read_class(fm_dump *dump, size_t object)
{
    const fm_coco_id id = fm_coco_read_id(&dump->json, &dump->text);
    const fm_span name = id.kind == FM_COCO_TEXT ? id.text : fm_span_of("");
    const uint32_t index = fm_dump_class(dump->dataset, id, name);
    if (fm_json_allocated(&dump->json, index != FM_NONE))
        dump->dataset->objects.class_index[object] = index;
}

/* Only COCO's run lengths are masks; dense arrays are passed over. */
static void read_mask(fm_dump *dump, size_t object)
{
    fm_dataset *dataset = dump->dataset;
    const size_t first = dataset->shapes.count;
    if (fm_json_peek(&dump->json) == '{' && !dump->input->options->skip_shapes) {
        fm_coco_read_segmentation(&dump->json, dataset, &dump->room);
    } else {
        dataset->traits |= FM_TRAIT_SHAPES_SKIPPED;
        fm_json_skip(&dump->json);
    }
    for (size_t i = first; i < dataset->shapes.count; i++)
        dataset->shapes.at[i].object = (uint32_t)object;
}

/* `count` is how many items there must be, or SIZE_MAX. */
static void read_list(fm_dump *dump, uint64_t offset, item_fn *read, size_t first, size_t count)
{
    fm_json *json = &dump->json;
    size_t found = 0;
    fm_json_seek(json, offset);
    for (fm_json_enter_array(json); fm_json_next_item(json); found++) {
        if (found < count)
            read(dump, first + found);
        else
            fm_json_skip(json);
    }
    if (count != SIZE_MAX && found != count)
        fm_json_refuse(json, "this list has %zu item%s for %zu box%s; filter all the lists alike",
                       found, fm_plural(found), count, count == 1 ? "" : "es");
}

void fm_dump_read_lists(fm_dump *dump, fm_dump_lists lists)
{
    fm_objects *objects = &dump->dataset->objects;
    const uint64_t end = fm_json_tell(&dump->json);
    const size_t first = objects->count;
    read_list(dump, lists.boxes, read_box, first, SIZE_MAX);
    const size_t count = objects->count - first;

    if (lists.scores)
        read_list(dump, lists.scores, read_score, first, count);
    if (lists.masks)
        read_list(dump, lists.masks, read_mask, first, count);
    if (lists.classes)
        read_list(dump, lists.classes, read_class, first, count);
    for (size_t i = first; !lists.classes && i < objects->count; i++) {
        objects->class_index[i] = fm_dataset_class_with_name(dump->dataset, fm_span_of(""));
        fm_json_allocated(&dump->json, objects->class_index[i] != FM_NONE);
    }
    fm_json_seek(&dump->json, end);
}
