#include "base/element.h"
#include "base/memory.h"
#include "codec/npy.h"
#include "support/test.h"

static fm_status read_npy(const char *header, const void *data, size_t size, fm_ndarray *array)
{
    fm_buffer file = {0};
    fm_buffer_printf(&file, "\x93NUMPY%c%c%c%c%s", 1, 0, (int)strlen(header), 0, header);
    fm_buffer_append(&file, data, size);
    const fm_source source = fm_source_of_memory("a.npy", file.at, file.length);
    const fm_status status = fm_npy_read(NULL, &source, NULL, array, &test_error);
    fm_buffer_release(&file);
    return status;
}

TEST(fortran_order_and_big_endian_become_native)
{
    fm_ndarray array;
    REQUIRE_OK(read_npy("{\"shape\": (2L,3L), 'fortran_order':True,'descr': '>u2'}\n",
                        "\0\1\0\4\0\2\0\5\0\3\1\6", 12, &array));
    const uint16_t expected[] = {1, 2, 3, 4, 5, 262};
    REQUIRE(array.type == FM_UINT16 && array.rank == 2 && array.count == 6);
    ck_assert_mem_eq(array.elements, expected, sizeof expected);
    fm_free(array.elements);
}

TEST(what_is_no_array_of_numbers_is_refused)
{
    static const char *const CASES[][2] = {
        {"{'descr': '|O', 'fortran_order': False, 'shape': (1,), }", "pickle"},
        {"{'descr': '<c8', 'fortran_order': False, 'shape': (1,), }", "astype"},
        {"{'descr': [('a', '<f4')], 'fortran_order': False, 'shape': (1,), }", "records"},
        {"{'descr': '<f4', 'fortran_order': False, 'shape': (3,), }", "too short"},
        {"{'descr': '<f4', 'shape': (1,), }", "damaged"},
        {"{'descr': '<f4', 'fortran_order': False, 'shape': (-1,), }", "damaged"},
        {"{'descr': '<f8', 'fortran_order': False, 'shape': (4294967296, 4294967296)}", "damaged"},
        {"{'descr': '<f4', 'fortran_order': False, 'shape': (1,)", "damaged"},
    };
    fm_ndarray array;
    for (size_t i = 0; i < FM_LENGTH(CASES); i++)
        REQUIRE_FAILURE(read_npy(CASES[i][0], "12345678", 8, &array), FM_ERROR_INPUT, CASES[i][1]);
}

LOOP_TEST(every_type_survives_writing, FM_BOOL + 1)
{
    char bytes[] = "forty-eight bytes, enough for six of any type...";
    const fm_ndarray written = {(fm_type)round_index, 4, {1, 2, 1, 3}, 6, bytes};
    fm_buffer file = {0};
    REQUIRE_OK(fm_npy_write(&written, &file, &test_error));
    const size_t size = 6 * fm_type_size(written.type);
    ck_assert_uint_eq((file.length - size) % 64, 0);

    fm_ndarray array;
    fm_shape_text shape;
    const fm_source source = fm_source_of_memory("a.npy", file.at, file.length);
    REQUIRE_OK(fm_npy_read(NULL, &source, NULL, &array, &test_error));
    fm_ndarray_squeeze(&array);
    ck_assert_str_eq(fm_ndarray_shape_text(&array, &shape), "(2, 3)");
    REQUIRE(array.type == written.type && memcmp(array.elements, bytes, size) == 0);
    fm_free(array.elements);
    fm_buffer_release(&file);
}

TEST(half_floats_are_exact)
{
    const uint16_t halves[] = {0x3C00, 0xC000, 0x7BFF, 0x0001, 0x0400, 0xFC00, 0x7E00};
    const double values[] = {1, -2, 65504, 0x1p-24, 0x1p-14, -INFINITY};
    for (size_t i = 0; i < FM_LENGTH(values); i++)
        REQUIRE(fm_element(FM_FLOAT16, halves, i) == values[i]);
    REQUIRE(isnan(fm_element(FM_FLOAT16, halves, 6)));
}

CORPUS_TEST(an_npz_is_measured_before_it_is_inflated)
{
    fm_source source;
    REQUIRE_OK(fm_source_open(NULL, corpus_path("wgisd/data/CSV_1882.npz"), &source, &test_error));
    fm_npy_reader reader;
    fm_shape_text shape;
    REQUIRE_OK(fm_npy_open(NULL, &source, "arr_0", &reader, &test_error));
    ck_assert_str_eq(fm_ndarray_shape_text(&reader.array, &shape), "(1365, 2048, 4)");
    fm_npy_close(&reader);
    REQUIRE_FAILURE(fm_npy_open(NULL, &source, "masks", &reader, &test_error), FM_ERROR_INPUT,
                    "--array one of: arr_0");

    fm_context *context = fm_context_new();
    fm_context_set_limit(context, FM_LIMIT_INFLATED_BYTES, 80000000);
    REQUIRE_FAILURE(fm_npy_open(context, &source, NULL, &reader, &test_error), FM_ERROR_LIMIT,
                    "--max-inflated-bytes");
    fm_context_free(context);
    fm_source_close(&source);
}
