/* JPEG through libjpeg-turbo, which reports a failure by a long jump. */
#include <setjmp.h>
#include <stdio.h>

#include <jpeglib.h>

#include "codec/picture_formats.h"

enum { EXIF_MARKER = JPEG_APP0 + 1, WHOLE_MARKER = 0xFFFF, QUALITY = 90, OUTPUT_PIECE = 64 << 10 };

typedef struct jpeg_job {
    struct jpeg_error_mgr errors;
    jmp_buf escape;
    fm_picture_input *input; /* When reading. */
    fm_buffer *output;       /* When writing. */
    fm_status status;
    fm_error *err;
} jpeg_job;

static void stop_on_failure(jpeg_job *job, fm_status status)
{
    job->status = status;
    if (status != FM_OK)
        longjmp(job->escape, 1);
}

static void on_error(j_common_ptr codec)
{
    jpeg_job *job = codec->client_data;
    char message[JMSG_LENGTH_MAX];
    codec->err->format_message(codec, message);
    if (job->input)
        stop_on_failure(job,
                        fm_refuse(job->err, ((fm_place){job->input->source->name, 0}),
                                  "cannot read the JPEG (%s); save or copy it again", message));
    stop_on_failure(job, fm_fail(job->err, FM_ERROR_ARGUMENT, "cannot make a JPEG: %s", message));
}

static void on_message(j_common_ptr codec)
{
    (void)codec;
}

static struct jpeg_error_mgr *error_handlers(jpeg_job *job)
{
    jpeg_std_error(&job->errors);
    job->errors.error_exit = on_error;
    job->errors.output_message = on_message;
    return &job->errors;
}

/* ---- Reading */

static void on_nothing(j_decompress_ptr codec)
{
    (void)codec;
}

static boolean on_refill(j_decompress_ptr codec)
{
    jpeg_job *job = codec->client_data;
    stop_on_failure(job, fm_picture_input_refill(job->input, job->err));
    codec->src->next_input_byte = job->input->at;
    codec->src->bytes_in_buffer = job->input->left;
    return TRUE;
}

static void on_skip(j_decompress_ptr codec, long count)
{
    jpeg_job *job = codec->client_data;
    struct jpeg_source_mgr *source = codec->src;
    const size_t wanted = count > 0 ? (size_t)count : 0;
    const size_t at_hand = wanted < source->bytes_in_buffer ? wanted : source->bytes_in_buffer;
    source->next_input_byte += at_hand;
    source->bytes_in_buffer -= at_hand;
    job->input->offset += wanted - at_hand;
}

static fm_status read_orientation(j_decompress_ptr codec, unsigned *orientation, fm_error *err)
{
    const size_t header = sizeof FM_EXIF_HEADER;
    for (jpeg_saved_marker_ptr marker = codec->marker_list; marker; marker = marker->next) {
        if (marker->data_length > header && memcmp(marker->data, FM_EXIF_HEADER, header) == 0)
            return fm_exif_orientation(marker->data + header, marker->data_length - header,
                                       orientation, err);
    }
    return FM_OK;
}

static fm_status read_jpeg(const fm_context *context, j_decompress_ptr codec, fm_picture_part part,
                           fm_stored_picture *stored)
{
    jpeg_job *job = codec->client_data;
    jpeg_save_markers(codec, EXIF_MARKER, WHOLE_MARKER);
    jpeg_read_header(codec, TRUE);

    fm_picture *picture = &stored->samples.picture;
    *picture = (fm_picture){codec->image_width, codec->image_height, 3, FM_UINT8, NULL};
    FM_TRY(read_orientation(codec, &stored->orientation, job->err));
    if (part == FM_READ_HEADER)
        return FM_OK;

    FM_TRY(fm_picture_allocate(context, job->input->source->name, picture, job->err));
    codec->out_color_space = JCS_RGB;
    jpeg_start_decompress(codec);
    while (codec->output_scanline < codec->output_height) {
        JSAMPROW row = fm_picture_row(picture, codec->output_scanline);
        jpeg_read_scanlines(codec, &row, 1);
    }
    return FM_OK;
}

static void read_guarded(const fm_context *context, j_decompress_ptr codec,
                         struct jpeg_source_mgr *source, fm_picture_part part,
                         fm_stored_picture *stored)
{
    jpeg_job *job = codec->client_data;
    if (setjmp(job->escape) != 0)
        return;
    jpeg_create_decompress(codec);
    codec->src = source;
    job->status = read_jpeg(context, codec, part, stored);
}

fm_status fm_jpeg_read(const fm_context *context, fm_picture_input *input, fm_picture_part part,
                       fm_stored_picture *stored, fm_error *err)
{
    jpeg_job job = {.input = input, .err = err};
    struct jpeg_decompress_struct codec = {.err = error_handlers(&job), .client_data = &job};
    struct jpeg_source_mgr source = {.next_input_byte = input->at,
                                     .bytes_in_buffer = input->left,
                                     .init_source = on_nothing,
                                     .fill_input_buffer = on_refill,
                                     .skip_input_data = on_skip,
                                     .resync_to_restart = jpeg_resync_to_restart,
                                     .term_source = on_nothing};
    read_guarded(context, &codec, &source, part, stored);
    jpeg_destroy_decompress(&codec);
    return job.status;
}

/* ---- Writing */

static void on_start(j_compress_ptr codec)
{
    jpeg_job *job = codec->client_data;
    codec->dest->next_output_byte = (JOCTET *)fm_buffer_room(job->output, OUTPUT_PIECE);
    codec->dest->free_in_buffer = OUTPUT_PIECE;
    stop_on_failure(job, fm_buffer_status(job->output, job->err));
}

static boolean on_full(j_compress_ptr codec)
{
    jpeg_job *job = codec->client_data;
    fm_buffer_advance(job->output, OUTPUT_PIECE);
    on_start(codec);
    return TRUE;
}

static void on_end(j_compress_ptr codec)
{
    jpeg_job *job = codec->client_data;
    fm_buffer_advance(job->output, OUTPUT_PIECE - codec->dest->free_in_buffer);
}

static void write_guarded(j_compress_ptr codec, struct jpeg_destination_mgr *destination,
                          const fm_picture *picture)
{
    jpeg_job *job = codec->client_data;
    if (setjmp(job->escape) != 0)
        return;
    jpeg_create_compress(codec);
    codec->dest = destination;
    codec->image_width = picture->width;
    codec->image_height = picture->height;
    codec->input_components = (int)picture->channels;
    codec->in_color_space = picture->channels == 1 ? JCS_GRAYSCALE : JCS_RGB;
    jpeg_set_defaults(codec);
    jpeg_set_quality(codec, QUALITY, TRUE);

    jpeg_start_compress(codec, TRUE);
    while (codec->next_scanline < codec->image_height) {
        JSAMPROW row = fm_picture_row(picture, codec->next_scanline);
        jpeg_write_scanlines(codec, &row, 1);
    }
    jpeg_finish_compress(codec);
}

fm_status fm_jpeg_write(const fm_picture *picture, fm_buffer *bytes, fm_error *err)
{
    jpeg_job job = {.output = bytes, .err = err};
    struct jpeg_compress_struct codec = {.err = error_handlers(&job), .client_data = &job};
    struct jpeg_destination_mgr destination = {
        .init_destination = on_start, .empty_output_buffer = on_full, .term_destination = on_end};
    write_guarded(&codec, &destination, picture);
    jpeg_destroy_compress(&codec);
    return job.status;
}
