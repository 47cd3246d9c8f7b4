#include "base/memory.h"
#include "geometry/boxes.h"
#include "support/batches.h"
#include "support/test.h"

enum { GUARD = 64, UNWRITTEN = 0xA5 };

static void measure_one_by_one(fm_measure measure, const fm_batch *batch, void *out)
{
    size_t pair = 0;
    for (size_t image = 0; image < batch->images; image++) {
        for (size_t i = (size_t)batch->a_offsets[image]; i < (size_t)batch->a_offsets[image + 1];
             i++) {
            for (size_t j = (size_t)batch->b_offsets[image];
                 j < (size_t)batch->b_offsets[image + 1]; j++) {
                const bool crowd = batch->crowd && batch->crowd[j];
                if (batch->type == FM_FLOAT32)
                    ((float *)out)[pair++] = fm_pair_measuref(measure, fm_boxes_atf(batch->a, i),
                                                              fm_boxes_atf(batch->b, j), crowd);
                else
                    ((double *)out)[pair++] = fm_pair_measure(measure, fm_boxes_at(batch->a, i),
                                                              fm_boxes_at(batch->b, j), crowd);
            }
        }
    }
}

static void check_every_level(fm_measure measure, const test_batch *made)
{
    const size_t bytes = made->out_bytes + GUARD;
    void *want = memset(fm_alloc(bytes, 1), UNWRITTEN, bytes);
    void *got = fm_alloc(bytes, 1);
    measure_one_by_one(measure, &made->batch, want);

    fm_context *context = fm_context_new();
    for (fm_cpu_level level = FM_CPU_SCALAR; level <= FM_CPU_AVX512; level++) {
        fm_context_set_cpu_level(context, level);
        fm_context_set_threads(context, level + 1);
        memset(got, UNWRITTEN, bytes);
        REQUIRE_OK((measure == FM_MEASURE_IOU ? fm_iou_batch : fm_distance_batch)(
            context, &made->batch, got, &test_error));
        REQUIRE(memcmp(got, want, bytes) == 0);
    }
    fm_context_free(context);
    fm_free(want);
    fm_free(got);
}

static void check_shapes(const test_shape *shapes, size_t images, uint64_t seed)
{
    test_batch made = test_batch_new(seed % 2 ? FM_FLOAT32 : FM_FLOAT64, shapes, images, seed);
    check_every_level(FM_MEASURE_IOU, &made);
    check_every_level(FM_MEASURE_DISTANCE, &made);
    test_batch_free(&made);
}

TEST(every_level_gives_the_formulas_bits_at_every_width)
{
    test_shape shapes[70];
    for (uint64_t seed = 0; seed < 24; seed++) {
        for (size_t i = 0; i < FM_LENGTH(shapes); i++)
            shapes[i] = (test_shape){(int64_t)((i + seed) % 5), (int64_t)i};
        check_shapes(shapes, FM_LENGTH(shapes), seed);
    }
}

LOOP_TEST(threads_share_a_lopsided_batch, 2)
{
    const test_shape shapes[] = {{0, 0}, {500, 1027}, {9, 0},   {0, 9},
                                 {1, 1}, {70000, 1},  {2, 513}, {3, 0}};
    check_shapes(shapes, FM_LENGTH(shapes), (uint64_t)round_index);
}

TEST(known_figures)
{
    const double a[] = {0, 0, 20, 20};
    const double b[] = {10, 0, 30, 20, 10, 0, 30, 20, 20, 0, 46, 20, 13, 14, 13, 14};
    const uint8_t crowd[] = {0, 1, 0, 0};
    const double iou[] = {1.0 / 3, 0.5, 0, 0}, distance[] = {10, 10, 23, 5};
    double got[4];
    REQUIRE_OK(
        fm_iou_matrix(NULL, FM_FLOAT64, FM_LAYOUT_XYXY, a, 1, b, 4, crowd, got, &test_error));
    ck_assert_mem_eq(got, iou, sizeof got);
    REQUIRE_OK(fm_distance_matrix(NULL, FM_FLOAT64, FM_LAYOUT_XYXY, a, 1, b, 4, got, &test_error));
    ck_assert_mem_eq(got, distance, sizeof got);
    REQUIRE_OK(
        fm_iou_matrix(NULL, FM_FLOAT64, FM_LAYOUT_XYXY, a, 1, NULL, 0, NULL, NULL, &test_error));
}

TEST(unsound_boxes_are_named)
{
    const float sizes[] = {0, 0, 5, 5, 50, 50, 20, 20}, nan[] = {0, 0, NAN, 1};
    float out[2];
    REQUIRE_FAILURE(
        fm_iou_matrix(NULL, FM_FLOAT32, FM_LAYOUT_XYXY, sizes, 1, sizes, 2, NULL, out, &test_error),
        FM_ERROR_INPUT, "b[1] has a negative size, -30 x -30");
    REQUIRE_FAILURE(
        fm_iou_matrix(NULL, FM_FLOAT32, FM_LAYOUT_XYWH, nan, 1, sizes, 2, NULL, out, &test_error),
        FM_ERROR_INPUT, "a[0] is not finite");
}

TEST(bad_offsets_are_refused)
{
    const int64_t sound[] = {0, 1, 2}, falling[] = {0, 3, 2}, lengths[] = {1, 1, 0};
    int64_t starts[3];
    fm_batch batch = {.a.count = 2, .b.count = 2, .images = 2, .a_offsets = sound};
    REQUIRE_FAILURE(fm_batch_starts(&batch, starts, &test_error), FM_ERROR_ARGUMENT,
                    "both or neither");
    batch.b_offsets = falling;
    REQUIRE_FAILURE(fm_batch_starts(&batch, starts, &test_error), FM_ERROR_ARGUMENT,
                    "fall at image 1");
    batch.b_offsets = lengths;
    REQUIRE_FAILURE(fm_batch_starts(&batch, starts, &test_error), FM_ERROR_ARGUMENT, "from 1 to 0");
    batch = (fm_batch){.a.count = SIZE_MAX / 2, .b.count = 3};
    REQUIRE_FAILURE(fm_batch_starts(&batch, starts, &test_error), FM_ERROR_LIMIT, "more pairs");
}
