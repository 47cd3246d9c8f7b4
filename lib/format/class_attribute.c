#include "format/class_attribute.h"

static const fm_oddity UNLABELLED = {"unlabelled-objects", "objects that lack the class attribute",
                                     "they are a class of their own, \"unlabelled\""};

enum { LISTED_KEYS = 8 };

typedef FM_VECTOR(uint32_t) key_list;

/* An attribute that is only ever yes or no, such as `occluded`, names no class. */
static bool find_candidates(const fm_dataset *dataset, key_list *keys)
{
    bool *seen = fm_alloc_zeroed(fm_strings_count(&dataset->strings), sizeof *seen);
    bool ok = seen != NULL;
    for (size_t i = 0; ok && i < dataset->attributes.count; i++) {
        const fm_attribute *attribute = &dataset->attributes.at[i];
        if (seen[attribute->key] ||
            fm_is_one_of(fm_span_trim(fm_strings_span(&dataset->strings, attribute->value)),
                         "yes no true false"))
            continue;
        seen[attribute->key] = true;
        ok = FM_PUSH(*keys, attribute->key);
    }
    fm_free(seen);
    return ok;
}

static fm_status refuse_keys(const fm_dataset *dataset, const key_list *keys, const char *cause,
                             fm_error *err)
{
    char list[1024] = "none";
    for (size_t i = 0, length = 0; i < keys->count && i < LISTED_KEYS; i++)
        length += fm_snprintf(list + length, sizeof list - length, "%s%.100s", i ? ", " : "",
                              fm_dataset_text(dataset, keys->at[i]));
    const fm_place place = fm_dataset_place(dataset);
    return fm_refuse(err, place, "%s; give --class-key with one of them: %s", cause, list);
}

/* Leaves `*key` alone if there is no class. */
static fm_status choose_key(const fm_dataset *dataset, const key_list *keys, const char *named,
                            uint32_t *key, fm_error *err)
{
    if (named) {
        *key = fm_strings_find(&dataset->strings, fm_span_of(named));
        for (size_t i = 0; i < dataset->attributes.count; i++) {
            if (dataset->attributes.at[i].key == *key)
                return FM_OK;
        }
        return refuse_keys(dataset, keys, "the class key is not among the attributes", err);
    }

    size_t plain = 0;
    for (size_t i = 0; i < keys->count; i++) {
        const fm_span name = fm_strings_span(&dataset->strings, keys->at[i]);
        if (keys->count == 1 || fm_is_one_of(fm_span_trim(name), "class label category")) {
            *key = keys->at[i];
            plain++;
        }
    }
    if (keys->count > 1 && plain != 1)
        return refuse_keys(dataset, keys, "several attributes could be the class", err);
    return FM_OK;
}

static bool assign_classes(fm_dataset *dataset, uint32_t key)
{
    dataset->classes.count = 0;
    fm_map_release(&dataset->class_by_name);
    fm_buffer name = {0}; /* A copy, since adding a class may move the dataset's text. */
    bool ok = true;
    for (size_t i = 0; ok && i < dataset->objects.count; i++) {
        size_t count;
        const fm_attribute *attributes = fm_dataset_attributes_of(dataset, i, &count);
        while (count > 0 && attributes[count - 1].key != key)
            count--;
        fm_label room;
        if (count == 0)
            fm_tally_add(
                &dataset->oddities, &UNLABELLED,
                (fm_place){fm_dataset_image_label(dataset, dataset->objects.image[i], &room), 0},
                1);
        fm_buffer_truncate(&name, 0);
        fm_buffer_put(&name,
                      count ? fm_dataset_text(dataset, attributes[count - 1].value) : "unlabelled");
        dataset->objects.class_index[i] =
            fm_dataset_class_with_name(dataset, fm_buffer_span(&name));
        ok = !name.failed && dataset->objects.class_index[i] != FM_NONE;
    }
    fm_buffer_release(&name);
    return ok;
}

fm_status fm_classes_from_attribute(const fm_loaded *loaded, fm_dataset *dataset, fm_error *err)
{
    const char *named = loaded->options->class_key;
    key_list keys = {0};
    uint32_t key = FM_NONE;
    fm_status status = fm_allocated(find_candidates(dataset, &keys), err);
    if (status == FM_OK)
        status = choose_key(dataset, &keys, named, &key, err);
    fm_free(keys.at);
    FM_TRY(status);

    if (key == FM_NONE) {
        dataset->traits |= FM_TRAIT_ONE_UNNAMED_CLASS;
        return FM_OK;
    }
    if (!named)
        FM_TRY(fm_context_add_note(loaded->context, err, "class-key",
                                   "%s: the attribute \"%.100s\" was taken for the class; if it is "
                                   "not, give --class-key or --single-class",
                                   fm_dataset_source(dataset), fm_dataset_text(dataset, key)));
    return fm_allocated(assign_classes(dataset, key), err);
}
