/* The list of images in a caller's arrays, with their sizes and counts. */
#include "dataset/adding.h"

static fm_span text_at(const char *const *texts, size_t index)
{
    return fm_span_of(texts ? texts[index] : NULL);
}

static fm_status refuse_image(const fm_adding *adding, uint32_t image, const char *cause)
{
    fm_label room;
    return fm_refuse(adding->err, FM_NOWHERE, "image %s %s",
                     fm_dataset_image_label(adding->dataset, image, &room), cause);
}

/* Units belong to the image, so a call that adds objects may not change them. */
static fm_status settle_units(const fm_adding *adding, uint32_t image)
{
    uint32_t *flags = &adding->dataset->images.at[image].flags;
    const uint32_t wanted = adding->arrays.normalized ? FM_IMAGE_NORMALIZED : 0;
    if (image >= adding->first_image)
        *flags |= wanted;
    if ((*flags & FM_IMAGE_NORMALIZED) != wanted && adding->arrays.count > 0)
        return refuse_image(adding, image, "is `normalized` in one call and not in another");
    return FM_OK;
}

fm_status fm_add_image_with_id(const fm_adding *adding, int64_t id, uint32_t *image)
{
    *image = fm_dataset_image_with_id(adding->dataset, id);
    FM_TRY(fm_allocated(*image != FM_NONE, adding->err));
    return settle_units(adding, *image);
}

static fm_status identify(const fm_adding *adding, size_t row, uint32_t *image)
{
    fm_dataset *dataset = adding->dataset;
    const fm_span name = text_at(adding->arrays.image_names, row);
    if (adding->arrays.image_ids.values) {
        int64_t id;
        FM_TRY(fm_view_read_integers(&adding->arrays.image_ids, row, 1, &id, "image_ids",
                                     adding->err));
        return fm_add_image_with_id(adding, id, image);
    }
    if (name.length > 0)
        *image = fm_dataset_image_with_key(dataset, name);
    else
        *image =
            FM_PUSH(dataset->images, (fm_image){0}) ? (uint32_t)dataset->images.count - 1 : FM_NONE;
    FM_TRY(fm_allocated(*image != FM_NONE, adding->err));
    return settle_units(adding, *image);
}

static bool is_side(double pixels)
{
    return pixels >= 0 && pixels <= INT32_MAX && pixels == floor(pixels);
}

static fm_status check_size(const fm_adding *adding, size_t row)
{
    double size[2];
    fm_view_read(&adding->arrays.image_sizes, row, 1, 2, size);
    const fm_image *image = &adding->dataset->images.at[adding->listed[row]];
    if (!is_side(size[0]) || !is_side(size[1]) || (size[0] == 0) != (size[1] == 0))
        return refuse_image(adding, adding->listed[row], "has a size that is not in whole pixels");
    if (image->width > 0 && size[0] > 0 && (image->width != size[0] || image->height != size[1]))
        return refuse_image(adding, adding->listed[row], "had another size in an earlier call");
    return FM_OK;
}

/* Stores the text now, so that giving it to the image later cannot fail. */
static bool store_texts(const fm_adding *adding, size_t row)
{
    fm_strings *strings = &adding->dataset->strings;
    return fm_strings_add(strings, text_at(adding->arrays.image_names, row)) != FM_NONE &&
           fm_strings_add(strings, text_at(adding->arrays.image_groups, row)) != FM_NONE;
}

static fm_status add_count(const fm_adding *adding, size_t row)
{
    fm_count count = {.image = adding->listed[row]};
    fm_view_read(&adding->arrays.counts, row, 1, 1, &count.count);
    if (isnan(count.count))
        return FM_OK;
    if (count.count < 0 || isinf(count.count))
        return refuse_image(adding, count.image, "has a count that is negative or infinite");
    FM_TRY(fm_add_default_class(adding, &count.class_index));
    return fm_allocated(FM_PUSH(adding->dataset->counts, count), adding->err);
}

static fm_status add_image(const fm_adding *adding, size_t row)
{
    const size_t known = adding->dataset->images.count;
    FM_TRY(identify(adding, row, &adding->listed[row]));
    if (adding->listed[row] >= adding->first_image && adding->listed[row] < known)
        return refuse_image(adding, adding->listed[row], "is listed twice; list it once");
    if (adding->arrays.image_sizes.values)
        FM_TRY(check_size(adding, row));
    if (adding->arrays.counts.values)
        FM_TRY(add_count(adding, row));
    return fm_allocated(store_texts(adding, row), adding->err);
}

fm_status fm_add_listed_images(fm_adding *adding)
{
    adding->listed = fm_alloc(adding->arrays.image_count, sizeof *adding->listed);
    FM_TRY(fm_allocated(adding->listed, adding->err));
    for (size_t row = 0; row < adding->arrays.image_count; row++)
        FM_TRY(add_image(adding, row));
    return FM_OK;
}

void fm_add_image_facts(const fm_adding *adding)
{
    const fm_arrays *arrays = &adding->arrays;
    const fm_strings *strings = &adding->dataset->strings;
    for (size_t row = 0; row < arrays->image_count; row++) {
        fm_image *image = &adding->dataset->images.at[adding->listed[row]];
        if (image->name == FM_NO_TEXT)
            image->name = fm_strings_find(strings, text_at(arrays->image_names, row));
        if (image->group == FM_NO_TEXT)
            image->group = fm_strings_find(strings, text_at(arrays->image_groups, row));
        if (image->width == 0 && arrays->image_sizes.values) {
            double size[2];
            fm_view_read(&arrays->image_sizes, row, 1, 2, size);
            image->width = (uint32_t)size[0];
            image->height = (uint32_t)size[1];
        }
    }
}
