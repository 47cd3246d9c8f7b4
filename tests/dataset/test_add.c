#include "base/memory.h"
#include "base/random.h"
#include "dataset/join.h"
#include "support/test.h"

#define VIEW(array, element) ((fm_view){.values = (array), .type = (element)})

static fm_dataset dataset;

static fm_status add(fm_arrays arrays)
{
    arrays.size = sizeof arrays;
    return fm_dataset_add(NULL, &dataset, &arrays, &test_error);
}

static bool box_is(size_t object, double x, double y, double w, double h)
{
    const fm_box box = fm_dataset_columns(&dataset).box[object];
    return box.x == x && box.y == y && box.w == w && box.h == h;
}

TEST(columns_of_one_matrix_are_read_through_strides)
{
    enum { ROWS = 700, WIDTH = 7 };
    static float matrix[ROWS][WIDTH];
    fm_random random = fm_random_start(1, 0);
    for (size_t i = 0; i < ROWS * WIDTH; i++)
        matrix[i / WIDTH][i % WIDTH] = (float)fm_random_below(&random, 300);

    /* Last row first. */
    const fm_view column = {NULL, FM_FLOAT32, true, {-(ptrdiff_t)sizeof *matrix, sizeof(float)}};
    fm_arrays arrays = {
        .count = ROWS, .images = column, .boxes = column, .scores = column, .classes = column};
    arrays.images.values = &matrix[ROWS - 1][0];
    arrays.boxes.values = &matrix[ROWS - 1][1];
    arrays.scores.values = &matrix[ROWS - 1][5];
    arrays.classes.values = &matrix[ROWS - 1][6];
    REQUIRE_OK(add(arrays));

    const fm_object_columns got = fm_dataset_columns(&dataset);
    REQUIRE(got.count == ROWS && !got.area && !got.flags);
    for (size_t i = 0; i < ROWS; i++) {
        const float *row = matrix[ROWS - 1 - i];
        REQUIRE(fm_dataset_image_at(&dataset, got.image[i]).id == (int64_t)row[0]);
        REQUIRE(fm_dataset_class_at(&dataset, got.class_index[i]).id == (int64_t)row[6]);
        REQUIRE(box_is(i, row[1], row[2], row[3], row[4]) && got.score[i] == row[5]);
    }
}

TEST(a_ragged_batch_keeps_its_empty_images)
{
    const int64_t ids[] = {INT64_MAX, 5, 6}, offsets[] = {0, 2, 2, 3};
    const int16_t boxes[] = {1, 2, 4, 6, 0, 0, 1, 1, 5, 5, 9, 9}, sizes[] = {9, 8, 0, 0, 20, 10};
    const uint8_t classes[] = {1, 1, 0}, crowd[] = {0, 1, 0};
    const char *const names[] = {"a.jpg", NULL, "c.jpg"}, *const fruit[] = {"apple", "pear",
                                                                            "plum"};
    const fm_attribute_data hidden = {2, "occluded", "1"};
    REQUIRE_OK(add((fm_arrays){.image_count = 3,
                               .image_ids = VIEW(ids, FM_INT64),
                               .image_names = names,
                               .image_sizes = VIEW(sizes, FM_INT16),
                               .count = 3,
                               .offsets = VIEW(offsets, FM_INT64),
                               .boxes = VIEW(boxes, FM_INT16),
                               .layout = FM_LAYOUT_XYXY,
                               .classes = VIEW(classes, FM_UINT8),
                               .class_names = fruit,
                               .class_name_count = 3,
                               .crowd = VIEW(crowd, FM_BOOL),
                               .attributes = &hidden,
                               .attribute_count = 1}));

    const fm_dataset_info info = fm_dataset_describe(&dataset);
    const fm_object_columns got = fm_dataset_columns(&dataset);
    REQUIRE(info.images == 3 && info.classes == 3 && box_is(0, 1, 2, 3, 4));
    REQUIRE(got.image[1] == 0 && got.image[2] == 2 && got.flags[1] == FM_OBJECT_CROWD);
    REQUIRE(fm_dataset_image_at(&dataset, 0).id == INT64_MAX &&
            !fm_dataset_image_at(&dataset, 1).name);
    REQUIRE(fm_dataset_image_at(&dataset, 2).width == 20);
    ck_assert_str_eq(fm_dataset_class_at(&dataset, got.class_index[0]).name, "pear");
    REQUIRE(fm_dataset_attribute_at(&dataset, 0).object == 2);
}

TEST(later_calls_may_have_other_columns)
{
    const double point[] = {3, 4}, score = 0.5, count = 12.5;
    const fm_arrays one = {
        .image_count = 1, .count = 1, .boxes = VIEW(point, FM_FLOAT64), .layout = FM_LAYOUT_XY};
    fm_arrays scored = one;
    scored.scores = VIEW(&score, FM_FLOAT64);
    REQUIRE_OK(add(one));
    REQUIRE_OK(add(scored));
    REQUIRE_OK(add(one));
    REQUIRE_OK(add((fm_arrays){.image_count = 1, .counts = VIEW(&count, FM_FLOAT64)}));

    const fm_object_columns got = fm_dataset_columns(&dataset);
    REQUIRE(isnan(got.score[0]) && got.score[1] == 0.5 && isnan(got.score[2]));
    REQUIRE(got.flags[2] == FM_OBJECT_POINT && got.image[2] == 2 && box_is(2, 3, 4, 0, 0));
    REQUIRE(fm_dataset_count_at(&dataset, 0).count == 12.5);

    fm_join join;
    REQUIRE_OK(fm_dataset_seal(NULL, &dataset, &test_error));
    REQUIRE_OK(fm_join_make(NULL, &dataset, &dataset, NULL, &join, &test_error));
    REQUIRE(join.joined_images == 4 && join.images[2].predicted == 2);
    fm_join_release(&join);
    REQUIRE_FAILURE(add(one), FM_ERROR_ARGUMENT, "sealed");
}

TEST(masks_give_their_boxes_and_areas)
{
    const uint8_t bytes[4][5] = {{0}, {0, 1, 1, 1, 0}, {0, 255, 1, 1, 0}};
    const float chances[4][5] = {{.4F}, {0, .9F, .5F, 1, 0}, {0, 1, 1, 1, .1F}};
    const double square[] = {1, 1, 4, 1, 4, 3, 1, 3};
    const fm_shape_data shapes[] = {
        {.object = 0, .rle = "5220003", .count = 7, .width = 5, .height = 4},
        {.object = 1, .polygon = square, .count = 8}};
    fm_arrays dense = {.image_count = 1,
                       .count = 1,
                       .masks = VIEW(bytes, FM_UINT8),
                       .mask_width = 5,
                       .mask_height = 4};
    REQUIRE_OK(add(dense));
    dense.masks = VIEW(chances, FM_FLOAT32);
    REQUIRE_OK(add(dense));
    REQUIRE_OK(add((fm_arrays){.image_count = 1, .count = 2, .shapes = shapes, .shape_count = 2}));

    for (size_t i = 0; i < 4; i++) {
        const fm_shape_data shape = fm_dataset_shape_at(&dataset, i);
        REQUIRE(box_is(i, 1, 1, 3, 2) && fm_dataset_columns(&dataset).area[i] == 6);
        REQUIRE(shape.object == i && (i == 3 || memcmp(shape.rle, "5220003", shape.count) == 0));
    }
}

TEST(a_failed_call_leaves_the_dataset_as_it_was)
{
    enum { ROWS = 600, KEPT = 100 };
    static double ids[ROWS], boxes[ROWS][4], scores[ROWS];
    for (size_t i = 0; i < ROWS; i++)
        ids[i] = (double)i;
    fm_arrays arrays = {.count = KEPT,
                        .images = VIEW(ids, FM_FLOAT64),
                        .classes = VIEW(ids, FM_FLOAT64),
                        .boxes = VIEW(boxes, FM_FLOAT64),
                        .scores = VIEW(scores, FM_FLOAT64)};
    REQUIRE_OK(add(arrays));

    arrays.count = ROWS;
    scores[ROWS - 1] = NAN;
    REQUIRE_FAILURE(add(arrays), FM_ERROR_INPUT, "`scores` holds nan at index 599");
    const fm_dataset_info info = fm_dataset_describe(&dataset);
    REQUIRE(info.images == KEPT && info.classes == KEPT && info.objects == KEPT);
    for (uint32_t i = 0; i < ROWS; i++)
        REQUIRE(fm_map_get(&dataset.image_by_id, i) == (i < KEPT ? i : FM_NONE));
}

TEST(faulty_arrays_are_refused)
{
    const double numbers[] = {0, 0.5, 1, 1, 0, 0, 1, 1}, zeros[] = {0, 0, 0}, beyond[] = {0, 1, 3};
    const fm_view some = VIEW(numbers, FM_FLOAT64), none = VIEW(zeros, FM_FLOAT64);
    const fm_shape_data runs = {.rle = "52", .count = 2, .width = 5, .height = 4};
    REQUIRE_FAILURE(add((fm_arrays){.count = 2, .boxes = some}), FM_ERROR_ARGUMENT, "`offsets`");
    REQUIRE_FAILURE(add((fm_arrays){.count = 2, .boxes = some, .images = some}), FM_ERROR_INPUT,
                    "0.5 at index 1");
    REQUIRE_FAILURE(add((fm_arrays){.count = 2, .boxes = some, .image_indices = none}),
                    FM_ERROR_INPUT, "its list has 0");
    REQUIRE_FAILURE(add((fm_arrays){.image_count = 2, .image_ids = none}), FM_ERROR_INPUT, "twice");
    REQUIRE_FAILURE(add((fm_arrays){.image_count = 2, .count = 2, .boxes = some, .offsets = none}),
                    FM_ERROR_INPUT, "rise from 0 to 2");
    REQUIRE_FAILURE(
        add((fm_arrays){
            .image_count = 2, .count = 2, .boxes = some, .offsets = VIEW(beyond, FM_FLOAT64)}),
        FM_ERROR_INPUT, "holds 3");
    REQUIRE_FAILURE(
        add((fm_arrays){.image_count = 1, .count = 1, .shapes = &runs, .shape_count = 1}),
        FM_ERROR_INPUT, "object 0");
    REQUIRE(fm_dataset_describe(&dataset).images == 0);
}
