#include <fruitmetrics/match.h>

#include "base/memory.h"
#include "support/test.h"

static fm_batch batch_of(fm_box_layout layout, const double *a, size_t rows, const double *b,
                         size_t columns)
{
    return (fm_batch){.a = {a, rows, layout, 0}, .b = {b, columns, layout, 0}};
}

static fm_match_options within(double radius)
{
    fm_match_options options;
    fm_match_options_init(&options, sizeof options);
    options.radius = radius;
    return options;
}

TEST(the_optimal_rule_finds_a_match_that_scores_lose)
{
    const double found[] = {4, 0, -3, 0}, fruit[] = {0, 0, 9, 0}, scores[] = {0.9, 0.8};
    const fm_batch batch = batch_of(FM_LAYOUT_XY, found, 2, fruit, 2);
    fm_match_options options = within(6);
    uint32_t taken[2];
    REQUIRE_OK(fm_match_centers(NULL, &batch, scores, &options, taken, &test_error));
    REQUIRE(taken[0] == 0 && taken[1] == FM_NONE);
    REQUIRE_OK(fm_match_centers(NULL, &batch, NULL, &options, taken, &test_error));
    REQUIRE(taken[0] == 1 && taken[1] == 0);
    options.assignment = FM_ASSIGN_OPTIMAL;
    REQUIRE_OK(fm_match_centers(NULL, &batch, scores, &options, taken, &test_error));
    REQUIRE(taken[0] == 1 && taken[1] == 0);
}

TEST(the_radius_is_open_and_the_iou_closed)
{
    const double found[] = {10, 10, 20, 10}, fruit[] = {10, 10, 20, 20};
    const fm_batch batch = batch_of(FM_LAYOUT_XYWH, found, 1, fruit, 1);
    const fm_match_options options = within(5);
    uint32_t taken;
    REQUIRE_OK(fm_match_centers(NULL, &batch, NULL, &options, &taken, &test_error));
    REQUIRE(taken == FM_NONE);
    REQUIRE_OK(fm_match_boxes(NULL, &batch, NULL, NULL, &taken, &test_error));
    REQUIRE(taken == 0);
}

LOOP_TEST(a_crowd_takes_what_is_left_over, 4)
{
    const double found[] = {0, 0, 10, 10, 1, 0, 10, 10, 30, 30, 10, 10, 90, 90, 10, 10};
    const double fruit[] = {0, 0, 50, 50, 0, 0, 10, 10}, scores[] = {0.9, 0.8, 0.7, 0.6};
    const uint32_t want[] = {1, 0, 0, FM_NONE};
    fm_batch batch = batch_of(FM_LAYOUT_XYWH, found, 4, fruit, 2);
    batch.crowd = (const uint8_t[]){1, 0};
    uint32_t taken[4];
    REQUIRE_OK((round_index % 2 ? fm_match_boxes : fm_match_centers)(
        NULL, &batch, round_index / 2 ? scores : NULL, NULL, taken, &test_error));
    ck_assert_mem_eq(taken, want, sizeof want);
}

TEST(empty_sides_match_nothing)
{
    const double box[] = {0, 0, 10, 10};
    const fm_batch no_truth = batch_of(FM_LAYOUT_XYWH, box, 1, NULL, 0);
    const fm_batch no_detection = batch_of(FM_LAYOUT_XYWH, NULL, 0, box, 1);
    uint32_t taken = 0;
    REQUIRE_OK(fm_match_boxes(NULL, &no_detection, NULL, NULL, NULL, &test_error));
    REQUIRE_OK(fm_match_boxes(NULL, &no_truth, NULL, NULL, &taken, &test_error));
    REQUIRE(taken == FM_NONE);
}

TEST(what_cannot_be_matched_is_refused)
{
    const double point[] = {1, 2}, nan[] = {NAN};
    const fm_batch points = batch_of(FM_LAYOUT_XY, point, 1, point, 1);
    const fm_match_options sound = within(3), negative = within(-3);
    uint32_t taken;
    REQUIRE_FAILURE(fm_match_centers(NULL, &points, NULL, NULL, &taken, &test_error),
                    FM_ERROR_INPUT, "radius");
    REQUIRE_FAILURE(fm_match_boxes(NULL, &points, NULL, NULL, &taken, &test_error), FM_ERROR_INPUT,
                    "no IoU");
    REQUIRE_FAILURE(fm_match_centers(NULL, &points, nan, &sound, &taken, &test_error),
                    FM_ERROR_INPUT, "scores[0]");
    REQUIRE_FAILURE(fm_match_centers(NULL, &points, NULL, &negative, &taken, &test_error),
                    FM_ERROR_ARGUMENT, "radius is -3");
}

/* The middle image is large enough to be split. Each detection lies beside its mirror in `b`. */
TEST(a_large_image_among_small_ones_keeps_its_rows)
{
    enum { COUNT = 12000, ACROSS = 100 };
    static double found[COUNT][2], fruit[COUNT][2];
    static uint32_t taken[COUNT];
    const int64_t offsets[] = {0, 5, COUNT - 5, COUNT};
    for (size_t i = 0; i < COUNT; i++) {
        const size_t row = i / ACROSS;
        fruit[i][0] = 40.0 * (double)(i % ACROSS);
        fruit[i][1] = 40.0 * (double)row;
        found[COUNT - 1 - i][0] = fruit[i][0] + 2;
        found[COUNT - 1 - i][1] = fruit[i][1] - 2;
    }
    fm_batch batch = batch_of(FM_LAYOUT_XY, found[0], COUNT, fruit[0], COUNT);
    batch.images = FM_LENGTH(offsets) - 1;
    batch.a_offsets = batch.b_offsets = offsets;
    const fm_match_options options = within(3);
    REQUIRE_OK(fm_match_centers(NULL, &batch, NULL, &options, taken, &test_error));
    for (uint32_t i = 0; i < COUNT; i++)
        REQUIRE(taken[i] == (i < 5 || i >= COUNT - 5 ? FM_NONE : COUNT - 1 - i));
}
