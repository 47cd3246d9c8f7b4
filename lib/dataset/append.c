/* Joining the parts of a dataset that threads have read. */
#include "dataset/dataset.h"

/* Fills a text field that is still empty. */
static bool inherit_text(fm_dataset *dataset, uint32_t *field, const fm_dataset *part,
                         uint32_t text)
{
    return *field != FM_NO_TEXT ||
           fm_dataset_set_text(dataset, field, fm_strings_span(&part->strings, text));
}

uint32_t fm_dataset_adopt_image(fm_dataset *dataset, const fm_dataset *part, const fm_image *from)
{
    const uint32_t index =
        from->flags & FM_IMAGE_HAS_ID
            ? fm_dataset_image_with_id(dataset, from->id)
            : fm_dataset_image_with_key(dataset, fm_strings_span(&part->strings, from->key));
    if (index == FM_NONE)
        return FM_NONE;

    fm_image *to = &dataset->images.at[index];
    to->flags |= from->flags;
    if (to->width == 0) {
        to->width = from->width;
        to->height = from->height;
    }
    const bool ok = inherit_text(dataset, &to->key, part, from->key) &&
                    inherit_text(dataset, &to->name, part, from->name) &&
                    inherit_text(dataset, &to->path, part, from->path) &&
                    inherit_text(dataset, &to->group, part, from->group);
    return ok ? index : FM_NONE;
}

uint32_t fm_dataset_adopt_class(fm_dataset *dataset, const fm_dataset *part, const fm_class *from)
{
    const fm_span name = fm_strings_span(&part->strings, from->name);
    const uint32_t index = from->flags & FM_CLASS_HAS_ID
                               ? fm_dataset_class_with_id(dataset, from->id)
                               : fm_dataset_class_with_name(dataset, name);
    if (index == FM_NONE)
        return FM_NONE;

    fm_class *to = &dataset->classes.at[index];
    to->flags |= from->flags;
    const bool unnamed = to->name == FM_NO_TEXT && name.length > 0;
    return !unnamed || fm_dataset_name_class(dataset, index, name) ? index : FM_NONE;
}

static const void *data_of(const fm_dataset *dataset, const fm_shape *shape)
{
    if (shape->count == 0)
        return NULL;
    if (shape->kind == FM_SHAPE_RUNS)
        return dataset->runs.at + shape->first;
    if (shape->kind == FM_SHAPE_PACKED_RUNS)
        return dataset->packed.at + shape->first;
    return dataset->coordinates.at + shape->first;
}

static bool append_details(fm_dataset *dataset, const fm_dataset *part)
{
    const size_t first = dataset->objects.count;
    bool ok = true;
    for (size_t i = 0; ok && i < part->shapes.count; i++) {
        const fm_shape *shape = &part->shapes.at[i];
        ok = fm_dataset_push_shape(dataset, first + shape->object, shape->kind, shape->window,
                                   data_of(part, shape), shape->count);
    }
    for (size_t i = 0; ok && i < part->attributes.count; i++) {
        const fm_attribute *attribute = &part->attributes.at[i];
        ok = fm_dataset_push_attribute(dataset, first + attribute->object,
                                       fm_strings_span(&part->strings, attribute->key),
                                       fm_strings_span(&part->strings, attribute->value));
    }
    return ok;
}

static bool append_part(fm_dataset *dataset, const fm_dataset *part, uint32_t *image_of,
                        uint32_t *class_of)
{
    bool ok = append_details(dataset, part);
    for (size_t i = 0; ok && i < part->images.count; i++) {
        image_of[i] = fm_dataset_adopt_image(dataset, part, &part->images.at[i]);
        ok = image_of[i] != FM_NONE;
    }
    for (size_t i = 0; ok && i < part->classes.count; i++) {
        class_of[i] = fm_dataset_adopt_class(dataset, part, &part->classes.at[i]);
        ok = class_of[i] != FM_NONE;
    }
    for (size_t i = 0; ok && i < part->objects.count; i++) {
        fm_object object = fm_dataset_object(part, i);
        object.image = image_of[object.image];
        object.class_index = class_of[object.class_index];
        ok = fm_dataset_push(dataset, &object);
    }
    for (size_t i = 0; ok && i < part->counts.count; i++) {
        const fm_count *row = &part->counts.at[i];
        ok = FM_PUSH(dataset->counts,
                     (fm_count){image_of[row->image], class_of[row->class_index], row->count});
    }
    return ok;
}

fm_status fm_dataset_append(fm_dataset *dataset, const fm_dataset *part, fm_error *err)
{
    dataset->traits |= part->traits;
    fm_tally_merge(&dataset->oddities, &part->oddities);

    uint32_t *indices = fm_alloc(part->images.count + part->classes.count, sizeof *indices);
    const bool ok = indices && append_part(dataset, part, indices, indices + part->images.count);
    fm_free(indices);
    return fm_allocated(ok, err);
}
