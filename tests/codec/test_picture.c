#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"
#include "codec/picture.h"
#include "support/test.h"

enum { WIDTH = 200, HEIGHT = 100 };

static uint16_t ramp[WIDTH * HEIGHT * 3];

static fm_buffer encoded(uint32_t channels, fm_type type, fm_picture_format format)
{
    for (size_t i = 0; i < FM_LENGTH(ramp); i++)
        ramp[i] = (uint16_t)(i * 7);
    fm_buffer file = {0};
    const fm_picture picture = {WIDTH, HEIGHT, channels, type, ramp};
    REQUIRE_OK(fm_picture_write(&picture, format, &file, &test_error));
    return file;
}

LOOP_TEST(png_keeps_every_sample, 4)
{
    const uint32_t channels = round_index % 2 ? 3 : 1;
    const size_t sample_bytes = round_index / 2 ? 2 : 1;
    fm_buffer file = encoded(channels, sample_bytes == 2 ? FM_UINT16 : FM_UINT8, FM_PICTURE_PNG);
    const fm_source source = fm_source_of_memory("a.png", file.at, file.length);

    fm_png_values samples;
    REQUIRE_OK(fm_png_samples(NULL, &source, &samples, &test_error));
    REQUIRE(samples.picture.channels == channels && samples.depth == 8 * sample_bytes);
    REQUIRE(memcmp(samples.picture.pixels, ramp, sample_bytes * WIDTH * HEIGHT * channels) == 0);
    fm_free(samples.picture.pixels);
    fm_buffer_release(&file);
}

LOOP_TEST(orientation_turns_the_size_in_either_byte_order, 16)
{
    const int orientation = round_index % 8 + 1;
    char little[] = "\xff\xd8\xff\xe1\0\x22"
                    "Exif\0\0II*\0\x08\0\0\0\1\0\x12\1\3\0\1\0\0\0?\0\0\0\0\0\0\0";
    char big[] = "\xff\xd8\xff\xe1\0\x22"
                 "Exif\0\0MM\0*\0\0\0\x08\0\1\1\x12\0\3\0\0\0\1\0?\0\0\0\0\0\0";
    char *head = round_index < 8 ? little : big;
    *(char *)memchr(head, '?', sizeof little) = (char)orientation;

    fm_buffer plain = encoded(3, FM_UINT8, FM_PICTURE_JPEG), file = {0};
    fm_buffer_append(&file, head, sizeof little - 1);
    fm_buffer_append(&file, plain.at + 2, plain.length - 2);

    uint32_t width, height;
    write_bytes("misnamed.png", file.at, file.length);
    REQUIRE_OK(fm_picture_size(NULL, "misnamed.png", &width, &height, &test_error));
    ck_assert_uint_eq(width, orientation >= 5 ? HEIGHT : WIDTH);
    ck_assert_uint_eq(height, orientation >= 5 ? WIDTH : HEIGHT);
    fm_buffer_release(&plain);
    fm_buffer_release(&file);
}

LOOP_TEST(files_cut_short_or_too_large_are_refused, 2)
{
    fm_buffer file = encoded(3, FM_UINT8, round_index ? FM_PICTURE_JPEG : FM_PICTURE_PNG);
    fm_picture picture;
    for (size_t size = 0; size < file.length / 2; size += 1 + size / 4) {
        const fm_source cut = fm_source_of_memory("cut", file.at, size);
        REQUIRE_FAILURE(fm_picture_decode(NULL, &cut, &picture, &test_error), FM_ERROR_INPUT,
                        "cut");
    }

    fm_context *context = fm_context_new();
    fm_context_set_limit(context, FM_LIMIT_PIXELS, WIDTH * HEIGHT - 1);
    const fm_source whole = fm_source_of_memory("whole", file.at, file.length);
    REQUIRE_FAILURE(fm_picture_decode(context, &whole, &picture, &test_error), FM_ERROR_LIMIT,
                    "--max-pixels");
    fm_context_free(context);
    fm_buffer_release(&file);
}

CORPUS_TEST(all_eight_orientations_give_one_upright_picture)
{
    fm_picture pictures[8];
    for (int i = 0; i < 8; i++) {
        char name[64];
        snprintf(name, sizeof name, "exif-orientation/Landscape_%d.jpg", i + 1);
        REQUIRE_OK(fm_picture_load(NULL, corpus_path(name), &pictures[i], &test_error));
        REQUIRE(pictures[i].width == 600 && pictures[i].height == 450);

        /* Each shows its own number, and was compressed on its own. */
        const uint8_t *first = pictures[0].pixels, *other = pictures[i].pixels;
        long difference = 0;
        for (size_t k = 0; k < 600 * 450 * 3; k++)
            difference += abs(first[k] - other[k]);
        ck_assert_int_lt(difference / (600 * 450 * 3), 20);
    }
    for (int i = 0; i < 8; i++)
        fm_free(pictures[i].pixels);
}
