/* Input tensors as .npy files. */
#include <fruitmetrics/channels.h>

#include "base/options.h"
#include "base/output.h"
#include "base/strings.h"
#include "codec/npy.h"

static fm_status encode_planes(fm_context *context, const fm_picture *picture,
                               const fm_channel_options *options, fm_buffer *bytes, fm_error *err)
{
    const size_t planes = fm_channel_count(options->channels);
    fm_ndarray array = {FM_FLOAT32,
                        3,
                        {planes, picture->height, picture->width},
                        planes * picture->height * picture->width,
                        NULL};
    array.elements = fm_alloc(array.count, sizeof(float));
    FM_TRY(fm_allocated(array.elements != NULL, err));
    fm_status status = fm_channels_fill(context, picture, options, array.elements, err);
    if (status == FM_OK)
        status = fm_npy_write(&array, bytes, err);
    fm_free(array.elements);
    return status;
}

static fm_status save_picture(fm_context *context, const char *source,
                              const fm_channel_options *options, const char *target, fm_error *err)
{
    fm_picture picture;
    FM_TRY(fm_picture_load(context, source, &picture, err));
    fm_buffer bytes = {0};
    fm_status status = encode_planes(context, &picture, options, &bytes, err);
    if (status == FM_OK)
        status = fm_file_write_buffer(context, target, &bytes, err);
    fm_buffer_release(&bytes);
    fm_free(picture.pixels);
    return status;
}

/* Numbers the files to write from 1, in the order of their pictures. */
static fm_status name_targets(const char *const *pictures, size_t count, const char *folder,
                              fm_strings *targets, fm_error *err)
{
    for (size_t i = 0; i < count; i++) {
        fm_buffer path = {0};
        fm_buffer_printf(&path, "%s/", folder);
        fm_path_put_name(&path, fm_path_stem(fm_span_of(pictures[i])));
        fm_buffer_put(&path, ".npy");
        const uint32_t number =
            path.failed ? FM_NONE : fm_strings_add(targets, fm_buffer_span(&path));
        fm_buffer_release(&path);
        FM_TRY(fm_allocated(number != FM_NONE, err));
        if (number <= i)
            return fm_refuse(err, ((fm_place){pictures[i], 0}),
                             "it would be written to the same file as %s; give each its own --out",
                             pictures[number - 1]);
    }
    return FM_OK;
}

fm_status fm_channels_save(fm_context *context, const char *const *pictures, size_t count,
                           const fm_channel_options *options, const char *folder, fm_error *err)
{
    if (!folder || !*folder)
        return fm_fail(err, FM_ERROR_ARGUMENT, "no folder was named; give --out");
    fm_channel_options adopted;
    fm_channel_options_init(&adopted, sizeof adopted);
    fm_options_adopt(&adopted, sizeof adopted, options);
    adopted.bgr = false;
    adopted.row_bytes = 0;

    fm_strings targets = {0};
    fm_status status = name_targets(pictures, count, folder, &targets, err);
    for (uint32_t i = 0; status == FM_OK && i < count; i++) {
        status = fm_context_progress(context, "writing tensors", (double)i / (double)count, err);
        if (status == FM_OK)
            status =
                save_picture(context, pictures[i], &adopted, fm_strings_text(&targets, i + 1), err);
    }
    fm_strings_release(&targets);
    return status;
}
