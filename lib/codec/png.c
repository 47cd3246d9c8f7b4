/* PNG through libpng, which reports a failure by a long jump. */
#include <png.h>

#include "base/memory.h"
#include "codec/picture_formats.h"

typedef struct png_job {
    png_structp png;
    png_infop info;
    fm_picture_input *input; /* NULL when writing. */
    fm_status status;
    fm_error *err;
} png_job;

static void on_error(png_structp png, png_const_charp message)
{
    png_job *job = png_get_error_ptr(png);
    if (job->input)
        job->status = fm_refuse(job->err, ((fm_place){job->input->source->name, 0}),
                                "the PNG is damaged (%s); save or copy it again", message);
    else
        job->status = fm_fail(job->err, FM_ERROR_ARGUMENT, "cannot make a PNG: %s", message);
    png_longjmp(png, 1);
}

static void on_warning(png_structp png, png_const_charp message)
{
    (void)png;
    (void)message;
}

/* PNG's 16-bit samples are big-endian. */
static void use_native_byte_order(png_structp png)
{
    if (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__)
        png_set_swap(png);
}

/* ---- Reading */

static void on_read(png_structp png, png_bytep bytes, size_t size)
{
    png_job *job = png_get_io_ptr(png);
    fm_picture_input *input = job->input;
    for (size_t done = 0; done < size;) {
        if (input->left == 0)
            job->status = fm_picture_input_refill(input, job->err);
        if (job->status != FM_OK)
            png_longjmp(png, 1);
        const size_t taken = fm_min(size - done, input->left);
        memcpy(bytes + done, input->at, taken);
        input->at += taken;
        input->left -= taken;
        done += taken;
    }
}

static fm_status read_header(png_job *job, fm_stored_picture *stored)
{
    /* Colour profiles and text are slow to inflate, and of no use here. */
    png_set_keep_unknown_chunks(job->png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_set_keep_unknown_chunks(job->png, PNG_HANDLE_CHUNK_AS_DEFAULT, (png_const_bytep) "eXIf", 1);
    png_set_read_fn(job->png, job, on_read);
    png_read_info(job->png, job->info);

    stored->samples.picture.width = png_get_image_width(job->png, job->info);
    stored->samples.picture.height = png_get_image_height(job->png, job->info);
    stored->samples.depth = png_get_bit_depth(job->png, job->info);
    stored->samples.indexed = png_get_color_type(job->png, job->info) == PNG_COLOR_TYPE_PALETTE;

    png_bytep exif;
    png_uint_32 exif_size;
    if (png_get_eXIf_1(job->png, job->info, &exif_size, &exif))
        return fm_exif_orientation(exif, exif_size, &stored->orientation, job->err);
    return FM_OK;
}

static void choose_conversions(png_structp png, fm_picture_part part)
{
    if (part == FM_READ_RGB) {
        png_set_expand(png);
        png_set_scale_16(png);
        png_set_gray_to_rgb(png);
        png_set_strip_alpha(png);
    } else {
        png_set_packing(png);
        use_native_byte_order(png);
    }
}

static fm_status read_png(const fm_context *context, png_job *job, fm_picture_part part,
                          fm_stored_picture *stored)
{
    FM_TRY(read_header(job, stored));
    if (part == FM_READ_HEADER)
        return FM_OK;

    choose_conversions(job->png, part);
    const int passes = png_set_interlace_handling(job->png);
    png_read_update_info(job->png, job->info);

    fm_picture *picture = &stored->samples.picture;
    picture->channels = png_get_channels(job->png, job->info);
    picture->type = png_get_bit_depth(job->png, job->info) == 16 ? FM_UINT16 : FM_UINT8;
    FM_TRY(fm_picture_allocate(context, job->input->source->name, picture, job->err));

    for (int pass = 0; pass < passes; pass++) {
        for (size_t y = 0; y < picture->height; y++)
            png_read_row(job->png, fm_picture_row(picture, y), NULL);
    }
    return FM_OK;
}

static void read_guarded(const fm_context *context, png_job *job, fm_picture_part part,
                         fm_stored_picture *stored)
{
    if (setjmp(png_jmpbuf(job->png)) == 0)
        job->status = read_png(context, job, part, stored);
}

fm_status fm_png_read(const fm_context *context, fm_picture_input *input, fm_picture_part part,
                      fm_stored_picture *stored, fm_error *err)
{
    png_job job = {.input = input, .err = err};
    job.png = png_create_read_struct(PNG_LIBPNG_VER_STRING, &job, on_error, on_warning);
    job.info = png_create_info_struct(job.png);
    if (job.info)
        read_guarded(context, &job, part, stored);
    else
        job.status = fm_fail_memory(err);
    png_destroy_read_struct(&job.png, &job.info, NULL);
    return job.status;
}

/* ---- Writing */

/* Several times faster than libpng's defaults, for files a little larger. */
enum { COMPRESSION_LEVEL = 2, ROW_FILTER = PNG_FILTER_UP };

static void on_write(png_structp png, png_bytep bytes, size_t size)
{
    fm_buffer_append(png_get_io_ptr(png), bytes, size);
}

static void on_flush(png_structp png)
{
    (void)png;
}

static void write_guarded(png_job *job, const fm_picture *picture, fm_buffer *bytes)
{
    if (setjmp(png_jmpbuf(job->png)) != 0)
        return;
    png_set_write_fn(job->png, bytes, on_write, on_flush);
    png_set_compression_level(job->png, COMPRESSION_LEVEL);
    png_set_filter(job->png, PNG_FILTER_TYPE_BASE, ROW_FILTER);
    png_set_IHDR(job->png, job->info, picture->width, picture->height,
                 picture->type == FM_UINT16 ? 16 : 8,
                 picture->channels == 1 ? PNG_COLOR_TYPE_GRAY : PNG_COLOR_TYPE_RGB,
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_BASE, PNG_FILTER_TYPE_BASE);
    png_write_info(job->png, job->info);
    use_native_byte_order(job->png);
    for (size_t y = 0; y < picture->height; y++)
        png_write_row(job->png, fm_picture_row(picture, y));
    png_write_end(job->png, NULL);
    job->status = fm_buffer_status(bytes, job->err);
}

fm_status fm_png_write(const fm_picture *picture, fm_buffer *bytes, fm_error *err)
{
    png_job job = {.err = err};
    job.png = png_create_write_struct(PNG_LIBPNG_VER_STRING, &job, on_error, on_warning);
    job.info = png_create_info_struct(job.png);
    if (job.info)
        write_guarded(&job, picture, bytes);
    else
        job.status = fm_fail_memory(err);
    png_destroy_write_struct(&job.png, &job.info);
    return job.status;
}
