#include "base/memory.h"
#include "base/output.h"
#include "codec/picture_formats.h"

enum { RGB = 3 };

bool fm_is_png(fm_span head)
{
    return fm_span_starts_with(head, "\x89PNG\r\n\x1a\n");
}

bool fm_is_jpeg(fm_span head)
{
    return fm_span_starts_with(head, "\xff\xd8\xff");
}

fm_status fm_picture_input_refill(fm_picture_input *input, fm_error *err)
{
    const fm_source *source = input->source;
    const uint64_t rest = input->offset < source->size ? source->size - input->offset : 0;
    /* Asking for a byte past the end makes the source say that the file is cut short. */
    const size_t size = rest < sizeof input->piece ? fm_max((size_t)rest, 1) : sizeof input->piece;

    FM_TRY(fm_source_read(source, input->offset, input->piece, size, err));
    input->offset += size;
    input->at = input->piece;
    input->left = size;
    return FM_OK;
}

fm_status fm_picture_allocate(const fm_context *context, const char *name, fm_picture *picture,
                              fm_error *err)
{
    FM_TRY(fm_context_check_limit(context, FM_LIMIT_PIXELS,
                                  (uint64_t)picture->width * picture->height, (fm_place){name, 0},
                                  err));
    picture->pixels = fm_alloc(picture->height, fm_picture_row_bytes(picture));
    return fm_allocated(picture->pixels != NULL, err);
}

static fm_status read_stored(const fm_context *context, const fm_source *source,
                             fm_picture_part part, fm_stored_picture *stored, fm_error *err)
{
    const fm_place place = {source->name, 0};
    fm_picture_input input = {.source = source};
    *stored = (fm_stored_picture){.orientation = FM_UPRIGHT};
    FM_TRY(fm_picture_input_refill(&input, err));

    const fm_span head = {(const char *)input.at, input.left};
    fm_status status;
    if (fm_is_png(head))
        status = fm_png_read(context, &input, part, stored, err);
    else if (part == FM_READ_SAMPLES)
        status = fm_refuse(err, place, "this is not a PNG file; save it as one");
    else if (fm_is_jpeg(head))
        status = fm_jpeg_read(context, &input, part, stored, err);
    else
        status = fm_refuse(err, place, "this is neither a PNG nor a JPEG file; save it as one");

    if (status != FM_OK)
        fm_free(stored->samples.picture.pixels);
    return status;
}

/* ---- Turning upright */

/* How to find an upright pixel: swap x and y if transposed, then mirror the stored axes. */
static const struct {
    bool transposed, mirror_x, mirror_y;
} ORIENTATIONS[] = {
    [1] = {false, false, false}, [2] = {false, true, false}, [3] = {false, true, true},
    [4] = {false, false, true},  [5] = {true, false, false}, [6] = {true, false, true},
    [7] = {true, true, true},    [8] = {true, true, false},
};

/* Without pixels. */
static fm_picture upright_frame(const fm_stored_picture *stored)
{
    const fm_picture *picture = &stored->samples.picture;
    const bool transposed = ORIENTATIONS[stored->orientation].transposed;
    return (fm_picture){transposed ? picture->height : picture->width,
                        transposed ? picture->width : picture->height, RGB, FM_UINT8, NULL};
}

static void turn_upright(const fm_picture *stored, unsigned orientation, fm_picture *upright)
{
    uint8_t *pixel = upright->pixels;
    for (size_t y = 0; y < upright->height; y++) {
        for (size_t x = 0; x < upright->width; x++, pixel += RGB) {
            size_t column = ORIENTATIONS[orientation].transposed ? y : x;
            size_t row = ORIENTATIONS[orientation].transposed ? x : y;
            if (ORIENTATIONS[orientation].mirror_x)
                column = stored->width - 1 - column;
            if (ORIENTATIONS[orientation].mirror_y)
                row = stored->height - 1 - row;
            memcpy(pixel, fm_picture_row(stored, row) + column * RGB, RGB);
        }
    }
}

/* ---- Sources */

fm_status fm_picture_measure(const fm_source *source, uint32_t *width, uint32_t *height,
                             fm_error *err)
{
    fm_stored_picture stored;
    FM_TRY(read_stored(NULL, source, FM_READ_HEADER, &stored, err));
    const fm_picture upright = upright_frame(&stored);
    *width = upright.width;
    *height = upright.height;
    return FM_OK;
}

fm_status fm_picture_decode(const fm_context *context, const fm_source *source, fm_picture *picture,
                            fm_error *err)
{
    fm_stored_picture stored;
    FM_TRY(read_stored(context, source, FM_READ_RGB, &stored, err));
    if (stored.orientation == FM_UPRIGHT) {
        *picture = stored.samples.picture;
        return FM_OK;
    }

    fm_picture upright = upright_frame(&stored);
    const fm_status status = fm_picture_allocate(context, source->name, &upright, err);
    if (status == FM_OK) {
        turn_upright(&stored.samples.picture, stored.orientation, &upright);
        *picture = upright;
    }
    fm_free(stored.samples.picture.pixels);
    return status;
}

fm_status fm_png_samples(const fm_context *context, const fm_source *source, fm_png_values *samples,
                         fm_error *err)
{
    fm_stored_picture stored;
    FM_TRY(read_stored(context, source, FM_READ_SAMPLES, &stored, err));
    *samples = stored.samples;
    return FM_OK;
}

fm_status fm_picture_write(const fm_picture *picture, fm_picture_format format, fm_buffer *bytes,
                           fm_error *err)
{
    if (!picture->pixels || picture->width == 0 || picture->height == 0)
        return fm_fail(err, FM_ERROR_ARGUMENT, "the picture has no pixels");
    if (picture->channels != 1 && picture->channels != RGB)
        return fm_fail(err, FM_ERROR_ARGUMENT, "a picture must have 1 or 3 channels");
    if (format == FM_PICTURE_PNG && (picture->type == FM_UINT8 || picture->type == FM_UINT16))
        return fm_png_write(picture, bytes, err);
    if (format == FM_PICTURE_JPEG && picture->type == FM_UINT8)
        return fm_jpeg_write(picture, bytes, err);
    return fm_fail(err, FM_ERROR_ARGUMENT, "PNG takes 8 or 16 unsigned bits a sample, and JPEG 8");
}

/* ---- The public calls */

fm_status fm_picture_size(const fm_context *context, const char *path, uint32_t *width,
                          uint32_t *height, fm_error *err)
{
    fm_source source;
    FM_TRY(fm_source_open(context, path, &source, err));
    const fm_status status = fm_picture_measure(&source, width, height, err);
    fm_source_close(&source);
    return status;
}

fm_status fm_picture_load(const fm_context *context, const char *path, fm_picture *picture,
                          fm_error *err)
{
    fm_source source;
    FM_TRY(fm_source_open(context, path, &source, err));
    const fm_status status = fm_picture_decode(context, &source, picture, err);
    fm_source_close(&source);
    return status;
}

fm_status fm_picture_encode(const fm_picture *picture, fm_picture_format format, void **bytes,
                            size_t *size, fm_error *err)
{
    fm_buffer file = {0};
    const fm_status status = fm_picture_write(picture, format, &file, err);
    if (status != FM_OK) {
        fm_buffer_release(&file);
        return status;
    }
    *bytes = file.at;
    *size = file.length;
    return FM_OK;
}

fm_status fm_picture_save(const fm_context *context, const char *path, const fm_picture *picture,
                          fm_error *err)
{
    const fm_span extension = fm_path_extension(fm_span_of(path));
    const bool png = fm_span_alike(extension, fm_span_of("png"));
    if (!png && !fm_is_one_of(extension, "jpg jpeg"))
        return fm_fail_at(err, FM_ERROR_ARGUMENT, ((fm_place){path, 0}),
                          "the name gives no picture format; end it in .png or .jpg");

    fm_buffer file = {0};
    fm_status status =
        fm_picture_write(picture, png ? FM_PICTURE_PNG : FM_PICTURE_JPEG, &file, err);
    if (status == FM_OK)
        status = fm_file_write_buffer(context, path, &file, err);
    fm_buffer_release(&file);
    return status;
}
