#include <fruitmetrics/load.h>

#include "codec/npy.h"
#include "codec/picture.h"
#include "dataset/masks.h"
#include "support/test.h"

enum { WIDTH = 12, HEIGHT = 3, PIXELS = WIDTH * HEIGHT };

#define TWO_FRUIT  \
    "11.1..22...." \
    "11.1..22...." \
    "............"
#define ONE_CUT_FRUIT \
    "11.1........"    \
    "11.1........"    \
    "....1......."

static fm_context *context;
static fm_dataset *dataset;
static fm_load_options options;

static void start(void)
{
    context = fm_context_new();
    fm_load_options_init(&options, sizeof options);
}

static void stop(void)
{
    fm_dataset_free(dataset);
    fm_context_free(context);
    dataset = NULL;
}

static fm_status load(const char *path)
{
    fm_dataset_free(dataset);
    fm_context_clear_notes(context);
    return fm_dataset_load(context, path, &options, &dataset, &test_error);
}

/* A dot is 0, a digit its value, and '#' 255. */
static const char *draw(const char *path, const char *drawing)
{
    uint8_t pixels[PIXELS];
    for (size_t i = 0; i < PIXELS; i++)
        pixels[i] = drawing[i] == '.' ? 0 : drawing[i] == '#' ? 255 : (uint8_t)(drawing[i] - '0');
    const fm_picture picture = {WIDTH, HEIGHT, 1, FM_UINT8, pixels};
    REQUIRE_OK(fm_picture_save(NULL, path, &picture, &test_error));
    return path;
}

static const char *save_array(const char *path, fm_ndarray array)
{
    fm_buffer file = {0};
    REQUIRE_OK(fm_npy_write(&array, &file, &test_error));
    write_bytes(path, file.at, file.length);
    fm_buffer_release(&file);
    return path;
}

/* "class:x,y,w,h=pixels " for each object. */
static const char *objects(void)
{
    static char text[1024];
    size_t length = 0;
    fm_painter painter = {0};
    fm_label room;
    text[0] = '\0';
    for (size_t i = 0; i < dataset->objects.count; i++) {
        const fm_object object = fm_dataset_object(dataset, i);
        const fm_image *image = &dataset->images.at[object.image];
        REQUIRE_OK(fm_painter_start(NULL, &painter, image->width, image->height, 1, 1, NULL));
        REQUIRE_OK(fm_paint_object(&painter, dataset, i, &test_error));
        const uint32_t pixels = fm_mask_extent(NULL, &painter.mask).area;
        REQUIRE(object.flags == 0 && (options.minneapple_boxes || object.area == pixels));
        length += fm_snprintf(text + length, sizeof text - length, "%s:%g,%g,%g,%g=%u ",
                              fm_dataset_class_label(dataset, object.class_index, &room),
                              object.box.x, object.box.y, object.box.w, object.box.h, pixels);
    }
    fm_painter_release(&painter);
    return text;
}

#define REQUIRE_OBJECTS(path, expected)        \
    do {                                       \
        REQUIRE_OK(load(path));                \
        ck_assert_str_eq(objects(), expected); \
    } while (0)

TEST(the_mode_says_what_values_mean)
{
    start();
    REQUIRE_OBJECTS(draw("a.png", TWO_FRUIT), "0:0,0,4,2=6 0:6,0,2,2=4 ");
    REQUIRE(strstr(find_note(context, "mask-mode"), "instance"));
    options.mask_mode = FM_MASK_CLASSES;
    REQUIRE_OBJECTS("a.png", "1:0,0,2,2=4 1:3,0,1,2=2 2:6,0,2,2=4 ");
    options.mask_mode = FM_MASK_BINARY;
    REQUIRE_OBJECTS(draw("b.png", "1#2........."
                                  "3..........."
                                  "..........4."),
                    "0:0,0,3,2=4 0:10,2,1,1=1 ");
    options.mask_mode = FM_MASK_INSTANCES;
    REQUIRE_OBJECTS(draw("c.png", ONE_CUT_FRUIT), "0:0,0,5,3=7 ");
    stop();
}

TEST(one_value_is_binary_unless_another_file_has_several)
{
    start();
    draw("masks/a.png", ONE_CUT_FRUIT);
    REQUIRE_OBJECTS("masks", "0:0,0,2,2=4 0:3,0,2,3=3 ");
    REQUIRE(strstr(find_note(context, "mask-mode"), "8-connected"));
    options.connectivity = 4;
    REQUIRE_OBJECTS("masks", "0:0,0,2,2=4 0:3,0,1,2=2 0:4,2,1,1=1 ");
    draw("masks/b.png", TWO_FRUIT);
    REQUIRE_OBJECTS("masks", "0:0,0,5,3=7 0:0,0,4,2=6 0:6,0,2,2=4 ");
    stop();
}

TEST(the_value_255_is_void_only_beside_ids)
{
    start();
    REQUIRE_OBJECTS(draw("a.png", "1#.........."
                                  "##.........."
                                  "............"),
                    "0:0,0,1,1=1 ");
    REQUIRE(find_note(context, "mask-void"));
    REQUIRE_OBJECTS(draw("b.png", ".#.........."
                                  "##.........."
                                  "............"),
                    "0:0,0,2,2=3 ");
    stop();
}

TEST(minneapple_boxes_end_at_the_last_index)
{
    start();
    options.minneapple_boxes = true;
    REQUIRE_OBJECTS(draw("a.png", "1.222.33.3.."
                                  "1.222.33.3.."
                                  "............"),
                    "0:2,0,2,1=6 0:6,0,3,1=6 ");
    REQUIRE(find_note(context, "mask-thin"));
    stop();
}

TEST(colours_and_deep_values_stay_apart)
{
    start();
    uint16_t deep[] = {1000, 0, 1001, 1001 + 256, 0, 0};
    REQUIRE_OK(fm_picture_save(NULL, "a.png", &(fm_picture){6, 1, 1, FM_UINT16, deep}, NULL));
    options.mask_mode = FM_MASK_CLASSES;
    REQUIRE_OBJECTS("a.png", "1000:0,0,1,1=1 1001:2,0,1,1=1 1257:3,0,1,1=1 ");

    uint8_t colours[] = {128, 0, 0, 128, 0, 1, 0, 0, 0, 7, 7, 7};
    REQUIRE_OK(fm_picture_save(NULL, "b.png", &(fm_picture){4, 1, 3, FM_UINT8, colours}, NULL));
    REQUIRE_OBJECTS("b.png", "#800000:0,0,1,1=1 #800001:1,0,1,1=1 7:3,0,1,1=1 ");
    stop();
}

TEST(a_stack_has_its_masks_on_the_first_axis_or_the_last)
{
    start();
    float first[2][7][9] = {{{1, 0, 1}}, {{1}, {1}}},
          last[7][9][2] = {{{1, 1}, {0}, {1}}, {{0, 1}}};
    const char *expected = "0:0,0,3,1=2 0:0,0,1,2=2 ";
    REQUIRE_OBJECTS(save_array("a.npy", (fm_ndarray){FM_FLOAT32, 4, {2, 1, 7, 9}, 126, first}),
                    expected);
    REQUIRE_OBJECTS(save_array("b.npy", (fm_ndarray){FM_FLOAT32, 3, {7, 9, 2}, 126, last}),
                    expected);
    REQUIRE_OBJECTS(save_array("c.npy", (fm_ndarray){FM_FLOAT32, 3, {0, 7, 9}, 0, first}), "");
    REQUIRE(dataset->images.at[0].width == 9 && dataset->images.at[0].height == 7);

    save_array("d.npy", (fm_ndarray){FM_FLOAT32, 3, {4, 5, 6}, 120, first});
    REQUIRE_FAILURE(load("d.npy"), FM_ERROR_INPUT, "--image-size");
    options.image_size[0] = 5;
    options.image_size[1] = 4;
    REQUIRE_OK(load("d.npy"));
    REQUIRE(dataset->images.at[0].width == 5);
    stop();
}

TEST(what_may_not_be_a_mask_is_refused)
{
    start();
    float soft[] = {0, 0.5f, 1, 0};
    REQUIRE_FAILURE(load(save_array("a.npy", (fm_ndarray){FM_FLOAT32, 2, {2, 2}, 4, soft})),
                    FM_ERROR_INPUT, "--sigma");
    REQUIRE_FAILURE(load(draw("b.png", ".1993......."
                                       ".2994......."
                                       "............")),
                    FM_ERROR_INPUT, "smooth");
    REQUIRE_FAILURE(load(draw("c.png", "1.1.1.1.1.1."
                                       "............"
                                       "2.2.2.2.2.2.")),
                    FM_ERROR_INPUT, "--mask-mode classes");
    REQUIRE_FAILURE(load(draw("inverted.png", "############"
                                              "#..###..####"
                                              "############")),
                    FM_ERROR_INPUT, "background");

    draw("masks/d.png", TWO_FRUIT);
    REQUIRE_OK(fm_picture_save(NULL, "photos/d.jpg", &(fm_picture){2, 2, 1, FM_UINT8, soft}, NULL));
    REQUIRE_FAILURE(load("photos/d.jpg"), FM_ERROR_INPUT, "JPEG");
    options.images = "photos";
    REQUIRE_FAILURE(load("masks"), FM_ERROR_INPUT, "its mask is 12 x 3");
    stop();
}

/* The counts are those of Pillow and scipy.ndimage.label. */
CORPUS_TEST(real_masks_give_their_objects)
{
    static const struct {
        const char *path;
        size_t objects;
    } SETS[] = {
        {"minneapple-test/test/masks", 53 + 41 + 39 + 43 + 34},
        {"grap-apples-kinect/masks/20210927_114012_k_r2_e_000_150_138_2_0_C.png", 30},
        {"labelme-examples/instance_segmentation/data_dataset_voc/SegmentationObject", 12},
        {"labelme-examples/instance_segmentation/data_dataset_voc/SegmentationObjectNpy", 3},
        {"labelme-examples/older/2018-04-10/tutorial/apc2016_obj3_json/label.png", 4},
        {"x-anylabeling/assets/masks/gray_mask.png", 2},
        {"wgisd/data/CSV_1882.npz", 4},
    };
    start();
    for (size_t i = 0; i < FM_LENGTH(SETS); i++) {
        REQUIRE_OK(load(corpus_path(SETS[i].path)));
        ck_assert_uint_eq(dataset->objects.count, SETS[i].objects);
    }
    REQUIRE_FAILURE(load(corpus_path("unet-probability-png/test")), FM_ERROR_INPUT, "--sigma");
    REQUIRE_FAILURE(load(corpus_path("grap-apples-kinect/masks/apple_test")), FM_ERROR_INPUT,
                    "--mask-mode binary");
    stop();
}
