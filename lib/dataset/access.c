/* The public view of a dataset. */
#include "dataset/dataset.h"

static const char *text_or_null(const fm_dataset *dataset, uint32_t number)
{
    return number == FM_NO_TEXT ? NULL : fm_dataset_text(dataset, number);
}

fm_dataset_info fm_dataset_describe(const fm_dataset *dataset)
{
    return (fm_dataset_info){.source = text_or_null(dataset, dataset->source),
                             .format = dataset->format,
                             .images = dataset->images.count,
                             .classes = dataset->classes.count,
                             .objects = dataset->objects.count,
                             .shapes = dataset->shapes.count,
                             .attributes = dataset->attributes.count,
                             .counts = dataset->counts.count};
}

fm_object_columns fm_dataset_columns(const fm_dataset *dataset)
{
    const fm_objects *it = &dataset->objects;
    return (fm_object_columns){it->count, it->image, it->class_index, it->box,
                               it->score, it->area,  it->track,       it->flags};
}

fm_image_info fm_dataset_image_at(const fm_dataset *dataset, size_t index)
{
    if (index >= dataset->images.count)
        return (fm_image_info){0};
    const fm_image *it = &dataset->images.at[index];
    return (fm_image_info){.has_id = it->flags & FM_IMAGE_HAS_ID,
                           .id = it->id,
                           .key = text_or_null(dataset, it->key),
                           .name = text_or_null(dataset, it->name),
                           .path = text_or_null(dataset, it->path),
                           .group = text_or_null(dataset, it->group),
                           .width = it->width,
                           .height = it->height,
                           .normalized = it->flags & FM_IMAGE_NORMALIZED};
}

fm_class_info fm_dataset_class_at(const fm_dataset *dataset, size_t index)
{
    if (index >= dataset->classes.count)
        return (fm_class_info){0};
    const fm_class *it = &dataset->classes.at[index];
    return (fm_class_info){it->flags & FM_CLASS_HAS_ID, it->id, text_or_null(dataset, it->name)};
}

fm_count_info fm_dataset_count_at(const fm_dataset *dataset, size_t index)
{
    if (index >= dataset->counts.count)
        return (fm_count_info){0};
    const fm_count *it = &dataset->counts.at[index];
    return (fm_count_info){it->image, it->class_index, it->count};
}

fm_shape_data fm_dataset_shape_at(const fm_dataset *dataset, size_t index)
{
    if (index >= dataset->shapes.count)
        return (fm_shape_data){0};
    const fm_shape *it = &dataset->shapes.at[index];
    fm_shape_data data = {.object = it->object,
                          .count = it->count,
                          .left = it->window.left,
                          .top = it->window.top,
                          .width = it->window.width,
                          .height = it->window.height};
    if (it->count == 0)
        return data;
    if (it->kind == FM_SHAPE_RUNS)
        data.runs = dataset->runs.at + it->first;
    else if (it->kind == FM_SHAPE_PACKED_RUNS)
        data.rle = dataset->packed.at + it->first;
    else if (it->kind == FM_SHAPE_ELLIPSE)
        data.ellipse = dataset->coordinates.at + it->first;
    else
        data.polygon = dataset->coordinates.at + it->first;
    return data;
}

fm_attribute_data fm_dataset_attribute_at(const fm_dataset *dataset, size_t index)
{
    if (index >= dataset->attributes.count)
        return (fm_attribute_data){0};
    const fm_attribute *it = &dataset->attributes.at[index];
    return (fm_attribute_data){it->object, fm_dataset_text(dataset, it->key),
                               fm_dataset_text(dataset, it->value)};
}
