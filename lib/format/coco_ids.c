#include "format/coco_ids.h"

#include "codec/number.h"
#include "dataset/lookup.h"
#include "format/coco.h"

void fm_coco_set_id(fm_coco_id *id, fm_span text)
{
    const bool plain =
        text.length > 0 && fm_is_digit(text.at[0]) && (text.at[0] != '0' || text.length == 1);
    id->text = text;
    if (plain && fm_id_of_text(text, &id->number))
        id->kind = FM_COCO_NUMBER;
    else
        id->kind = text.length > 0 ? FM_COCO_TEXT : FM_COCO_NO_ID;
}

fm_coco_id fm_coco_read_id(fm_json *json, fm_buffer *room)
{
    fm_coco_id id = {.kind = FM_COCO_NUMBER};
    if (fm_json_plain_integer(json, &id.number))
        return id;
    const bool quoted = fm_json_peek(json) == '"';
    const fm_span text = fm_json_copy_text(json, room);
    if (quoted || !fm_integer_parse(text, &id.number))
        fm_coco_set_id(&id, text);
    return id;
}

static bool has_key(const fm_dataset *dataset, uint32_t image, fm_span key)
{
    return image < dataset->images.count &&
           fm_span_equal(fm_strings_span(&dataset->strings, dataset->images.at[image].key), key);
}

static bool is_stem_of(fm_coco_id id, fm_span file_name)
{
    const fm_span stem = fm_path_stem(file_name);
    int64_t number;
    if (id.kind == FM_COCO_NUMBER)
        return fm_id_of_text(stem, &number) && number == id.number;
    return id.kind == FM_COCO_TEXT && fm_span_equal(stem, id.text);
}

/* An id that is only the file's stem says less than the name: 7 is both 07.jpg and 007.jpg. */
static uint32_t identify(fm_dataset *dataset, const fm_coco_reference *image)
{
    const bool stem = image->name.length > 0 && is_stem_of(image->id, image->name);
    dataset->traits |= stem ? FM_TRAIT_IDS_ARE_STEMS : 0;
    if (stem || image->id.kind == FM_COCO_NO_ID)
        return fm_dataset_image_with_key(dataset, image->name);
    return image->id.kind == FM_COCO_TEXT ? fm_dataset_image_with_key(dataset, image->id.text)
                                          : fm_dataset_image_with_id(dataset, image->id.number);
}

uint32_t fm_coco_image_by_text(fm_json *json, fm_dataset *dataset, const fm_coco_reference *image,
                               uint32_t guess)
{
    const fm_span name = image->name;
    if (name.length == 0 && image->id.kind == FM_COCO_NO_ID) {
        fm_json_refuse(json, "it has no image_id; give each record the image_id or the file_name "
                             "of its image (SAHI does when given dataset_json_path)");
        return FM_NONE;
    }
    /* Without a name, only a text id comes here. */
    if (has_key(dataset, guess, name.length > 0 ? name : image->id.text))
        return guess;

    const uint32_t index = identify(dataset, image);
    if (index == FM_NONE || name.length == 0 || dataset->images.at[index].name != FM_NO_TEXT)
        return index;
    return fm_dataset_set_text(dataset, &dataset->images.at[index].name, name) ? index : FM_NONE;
}

uint32_t fm_coco_class_by_text(fm_dataset *dataset, const fm_coco_reference *category)
{
    if (category->id.kind == FM_COCO_NUMBER)
        return fm_json_class(dataset, category->id.number, category->name);
    if (category->id.kind == FM_COCO_TEXT)
        return fm_dataset_class_with_name(dataset, category->id.text);
    return fm_dataset_class_with_name(dataset, category->name);
}

fm_status fm_coco_check_unclassed(const fm_input *input, fm_dataset *dataset, fm_error *err)
{
    const uint32_t unnamed = fm_map_get(&dataset->class_by_name, FM_NO_TEXT);
    if (unnamed == FM_NONE)
        return FM_OK;
    if (dataset->classes.count == 1) {
        dataset->traits |= FM_TRAIT_ONE_UNNAMED_CLASS;
        return FM_OK;
    }
    size_t first = 0;
    while (first < dataset->objects.count && dataset->objects.class_index[first] != unnamed)
        first++;
    return fm_refuse(err, fm_input_place(input, 0),
                     "record %zu has no category_id; give one to each", first + 1);
}
