#include "format/json_common.h"

static fm_span sample_from(const fm_file_sample *sample, const char *at)
{
    return fm_span_trim((fm_span){at, (size_t)(sample->bytes.at + sample->bytes.length - at)});
}

bool fm_sample_opens_with(const fm_file_sample *sample, char bracket)
{
    return *sample_from(sample, sample->bytes.at).at == bracket;
}

char fm_sample_member(const fm_file_sample *sample, const char *name)
{
    char quoted[64];
    const size_t length = fm_snprintf(quoted, sizeof quoted, "\"%s\"", name);
    fm_span rest = sample->bytes;
    for (const char *found; (found = fm_span_find(rest, quoted));) {
        rest = sample_from(sample, found + length);
        if (rest.length > 1 && rest.at[0] == ':')
            return *sample_from(sample, rest.at + 1).at;
    }
    return '\0';
}

fm_span fm_json_hold_text(fm_json *json, fm_buffer *room, fm_span text)
{
    fm_buffer_truncate(room, 0);
    fm_buffer_put_span(room, text);
    fm_json_allocated(json, !room->failed);
    return fm_buffer_span(room);
}

fm_span fm_json_copy_text(fm_json *json, fm_buffer *text)
{
    return fm_json_hold_text(json, text,
                             fm_json_null(json) ? fm_span_of("") : fm_json_scalar(json));
}

uint32_t fm_json_side(fm_json *json)
{
    const int64_t side = fm_json_null(json) ? 0 : fm_json_integer(json);
    if (side > INT32_MAX)
        fm_json_refuse(json, "no image is %lld pixels across; correct it", (long long)side);
    return side > 0 ? (uint32_t)side : 0;
}

fm_span fm_json_text_or_skip(fm_json *json)
{
    const char first = fm_json_peek(json);
    if (first != '{' && first != '[' && first != 'n')
        return fm_json_scalar(json);
    if (!fm_json_null(json))
        fm_json_skip(json);
    return fm_span_of("");
}

void fm_json_push_attribute(fm_json *json, fm_dataset *dataset, fm_span name, fm_span value)
{
    if (value.length > 0 && name.length > 0)
        fm_json_allocated(json,
                          fm_dataset_push_attribute(dataset, dataset->objects.count, name, value));
}

fm_span fm_json_keep_attribute(fm_json *json, fm_dataset *dataset, fm_span name)
{
    const fm_span value = fm_json_text_or_skip(json);
    fm_json_push_attribute(json, dataset, name, value);
    return value;
}

void fm_json_drop_attributes(fm_dataset *dataset)
{
    while (dataset->attributes.count > 0 &&
           dataset->attributes.at[dataset->attributes.count - 1].object == dataset->objects.count)
        dataset->attributes.count--;
}

uint32_t fm_json_new_image(fm_json *json, fm_dataset *dataset, fm_span name)
{
    const size_t known = dataset->images.count;
    const uint32_t index = fm_dataset_image_with_key(dataset, name);
    if (!fm_json_allocated(json, index != FM_NONE))
        return FM_NONE;
    if (index < known)
        fm_json_refuse(json,
                       "%.*s is listed twice; drop one, or rename it if it is another picture",
                       FM_QUOTE(name));
    dataset->images.at[index].name = dataset->images.at[index].key;
    return index;
}

void fm_json_give_image(fm_json *json, fm_dataset *dataset, size_t first, uint32_t image)
{
    fm_json_allocated(json, image != FM_NONE);
    for (size_t i = first; i < dataset->objects.count; i++)
        dataset->objects.image[i] = image;
}

uint32_t fm_json_class(fm_dataset *dataset, int64_t id, fm_span name)
{
    const uint32_t index = fm_dataset_class_with_id(dataset, id);
    if (index == FM_NONE || name.length == 0 || dataset->classes.at[index].name != FM_NO_TEXT)
        return index;
    return fm_dataset_name_class(dataset, index, name) ? index : FM_NONE;
}
