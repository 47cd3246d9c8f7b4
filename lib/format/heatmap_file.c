/* The maps of one file, as an array to search or as a picture to show. */
#include "base/element.h"
#include "codec/npy.h"
#include "codec/picture.h"
#include "format/heatmap.h"
#include "heatmap/options.h"
#include "heatmap/shade.h"

enum { COLORS = 3 };

static fm_status decode_array(const fm_context *context, const fm_source *source,
                              const char *member, fm_map_file *file, fm_error *err)
{
    fm_ndarray array;
    FM_TRY(fm_npy_read(context, source, member, &array, err));
    file->values = array.elements;
    return fm_heatmap_of_array(array.elements, array.type, array.rank, array.shape, NULL,
                               file->options.layout, &file->view, err);
}

static bool is_grey(const fm_picture *picture)
{
    const size_t bytes = fm_type_size(picture->type);
    const char *pixel = picture->pixels;
    for (size_t i = 0; picture->channels >= COLORS && i < (size_t)picture->width * picture->height;
         i++) {
        if (memcmp(pixel, pixel + bytes, (COLORS - 1) * bytes) != 0)
            return false;
        pixel += picture->channels * bytes;
    }
    return true;
}

static fm_status decode_png(const fm_context *context, const fm_source *source, fm_map_file *file,
                            fm_error *err)
{
    fm_png_values png;
    FM_TRY(fm_png_samples(context, source, &png, err));
    const fm_picture *picture = &png.picture;
    file->values = picture->pixels;
    const bool by_color = file->options.layout && picture->channels >= COLORS;
    if (png.indexed || (!by_color && !is_grey(picture)))
        return fm_refuse(
            err, FM_NOWHERE,
            "the picture has %s, which are not a map's values; save the map in grey or "
            "as .npy, or give --layout hwc if red, green and blue are classes",
            png.indexed ? "a palette's colours" : "colours");

    const size_t shape[] = {picture->height, picture->width, picture->channels};
    FM_TRY(fm_heatmap_of_array(picture->pixels, picture->type, FM_LENGTH(shape), shape, NULL, "hwc",
                               &file->view, err));
    file->view.channels = by_color ? COLORS : 1;
    if (isnan(file->options.scale) && !file->options.sigmoid && !file->options.density)
        file->options.scale = (1U << png.depth) - 1;
    return FM_OK;
}

fm_status fm_map_file_read(const fm_context *context, const fm_source *source,
                           const fm_load_options *options, fm_map_file *file, fm_error *err)
{
    *file = (fm_map_file){.options = fm_heatmap_options_adopt(options->heatmap)};
    char head[FM_PICTURE_SIGNATURE_BYTES];
    const size_t length = fm_min(sizeof head, source->size);
    FM_TRY(fm_source_read(source, 0, head, length, err));
    return fm_is_png((fm_span){head, length})
               ? decode_png(context, source, file, err)
               : decode_array(context, source, options->array, file, err);
}

static fm_status shade_plane(const fm_context *context, const char *path, size_t map,
                             const fm_load_options *options, fm_picture *grey, fm_error *err)
{
    fm_source source;
    FM_TRY(fm_source_open(context, path, &source, err));
    fm_map_file file;
    fm_status status = fm_map_file_read(context, &source, options, &file, err);
    if (status == FM_OK)
        status = fm_heatmap_to_grey(context, &file.view, map, &file.options, grey, err);
    fm_free(file.values);
    fm_source_close(&source);
    return status;
}

fm_status fm_heatmap_shade(const fm_context *context, const fm_dataset *predictions, size_t image,
                           const fm_load_options *options, fm_picture *grey, fm_error *err)
{
    *grey = (fm_picture){0};
    for (size_t i = 0; i < predictions->planes.count; i++) {
        const fm_map_plane *plane = &predictions->planes.at[i];
        if (plane->image == image)
            return shade_plane(context, fm_dataset_text(predictions, plane->file), plane->map,
                               options, grey, err);
    }
    return FM_OK;
}
