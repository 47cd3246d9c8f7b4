#include <fruitmetrics/load.h>

#include "base/buffer.h"
#include "base/memory.h"
#include "support/test.h"

static fm_dataset *dataset;
static fm_context *context;
static fm_load_options options = {.size = sizeof options, .connectivity = 8};

static fm_status load(const char *text)
{
    fm_dataset_free(dataset);
    fm_context_free(context);
    context = fm_context_new();
    return fm_dataset_load_memory(context, "a.xml", text, strlen(text), &options, &dataset,
                                  &test_error);
}

static bool box_is(size_t object, double x, double y, double w, double h)
{
    const fm_box box = fm_dataset_columns(dataset).box[object];
    return box.x == x && box.y == y && box.w == w && box.h == h;
}

#define CORNERS "<xmin>10</xmin><ymin>10</ymin><xmax>30</xmax><ymax>30</ymax>"
#define OBJECT(inside) "<annotation>\n<object><name>apple</name>" inside "</object></annotation>"

TEST(voc_reads_an_objects_own_children_in_any_order)
{
    const char *text =
        "<annotation><object><part><name>stalk</name><bndbox><xmin>1</xmin></bndbox></part>"
        "<bndbox>" CORNERS "</bndbox><difficult>1</difficult><pose>Unspecified</pose>"
        "<name>R&amp;D apple</name></object><filename>a.JPG</filename>"
        "<size><height>50</height><width>100</width></size></annotation>";
    REQUIRE_OK(load(text));
    const fm_image_info image = fm_dataset_image_at(dataset, 0);
    REQUIRE(fm_dataset_describe(dataset).objects == 1 && box_is(0, 10, 10, 20, 20));
    REQUIRE(image.width == 100 && image.height == 50 && strcmp(image.name, "a.JPG") == 0);
    REQUIRE(fm_dataset_columns(dataset).flags[0] == FM_OBJECT_DIFFICULT);
    REQUIRE(fm_dataset_describe(dataset).attributes == 1 && find_note(context, "voc-coordinates"));
    ck_assert_str_eq(fm_dataset_class_at(dataset, 0).name, "R&D apple");

    options.one_based = true;
    REQUIRE_OK(load(text));
    REQUIRE(box_is(0, 9, 9, 21, 21));
}

static const char *const SAME_BOX[] = {
    "\xEF\xBB\xBF\r\n<?xml version='1.0' encoding='GBK'?><!-- > -->" OBJECT("<bndbox>" CORNERS
                                                                            "</bndbox>"),
    "<!DOCTYPE annotation SYSTEM 'voc.dtd'>" OBJECT("<bbox>" CORNERS "</bbox>"),
    OBJECT("<BndBox><XMin> 30 </XMin><ymin>10,0</ymin><xmax>1e1</xmax><ymax>30.0</ymax></BndBox>"),
    OBJECT("<robndbox><cx>20</cx><cy>20</cy><w>20</w><h>20</h><angle>0</angle></robndbox>"),
    OBJECT("<polygon><x1>10</x1><y1>10</y1><x2>30</x2><y2>10</y2><x3>20</x3><y3>30</y3></polygon>"),
};

LOOP_TEST(voc_dialects_give_the_same_box, FM_LENGTH(SAME_BOX))
{
    REQUIRE_OK(load(SAME_BOX[round_index]));
    REQUIRE(fm_dataset_describe(dataset).objects == 1 && box_is(0, 10, 10, 20, 20));
}

TEST(voc_predictions_have_scores_and_a_stale_name_is_dropped)
{
    options.predictions = true;
    REQUIRE_OK(load(
        "<annotation><filename>old.jpg</filename><size><width>0</width><height>0</height>"
        "</size><object><score>.75</score><bndbox>" CORNERS "</bndbox></object></annotation>"));
    REQUIRE(fm_dataset_columns(dataset).score[0] == 0.75 && find_note(context, "stale-name"));
    REQUIRE(!fm_dataset_image_at(dataset, 0).name && fm_dataset_image_at(dataset, 0).width == 0);
}

#define IMAGE_START "<annotations>\n<image name='d/a.jpg' width='100' height='100'>"
#define IMAGE(inside) IMAGE_START inside "</image></annotations>"

static const char *const REFUSALS[][2] = {
    {"\n" OBJECT("<bndbox><xmin>nan</xmin></bndbox>"), "a.xml:3: xmin of <bndbox> is \"nan\""},
    {OBJECT("<bndbox><xmin>1</xmin></bndbox>"), "a.xml:2: <bndbox> has no ymin"},
    {OBJECT(""), "no <bndbox>"},
    {OBJECT("<bndbox>" CORNERS "</bndbox><bndbox>" CORNERS "</bndbox>"), "several boxes"},
    {"<annotation><objects><object><xmin>1</xmin></object></objects></annotation>",
     "not Pascal VOC"},
    {"<annotation><object><name>ap", "ends early"},
    {OBJECT("<pose>R&D</pose>"), "&amp;"},
    {OBJECT("<pose>\xC6\xBB\xB9\xFB</pose>"), "--encoding"},
    {"<!DOCTYPE a [<!ENTITY e 'apple'>]>" OBJECT("&e;"), "entities"},
    {IMAGE("<cuboid label='a'/>"), "a.xml:2: <cuboid>"},
    {IMAGE("<polygon label='a' points='1,2;3'/>"), "x without a y"},
    {IMAGE("<mask label='a' rle='1, 9' left='0' top='0' width='2' height='2'/>"), "do not fill"},
    {IMAGE("</image><image name='d/a.jpg'>"), "another's too"},
};

LOOP_TEST(faults_are_refused_with_their_place, FM_LENGTH(REFUSALS))
{
    options.format = strstr(REFUSALS[round_index][0], "<image") ? "cvat" : "voc";
    REQUIRE_FAILURE(load(REFUSALS[round_index][0]), FM_ERROR_INPUT, REFUSALS[round_index][1]);
}

TEST(depth_is_bounded)
{
    fm_buffer text = {0};
    for (int i = 0; i < 1000; i++)
        fm_buffer_put(&text, "<annotation>");
    ck_assert_int_eq(load(text.at), FM_ERROR_LIMIT);
    fm_buffer_release(&text);
}

TEST(cvat_reads_every_kind_of_shape)
{
    REQUIRE_OK(load(
        IMAGE("<box label='apple' occluded='1' xtl='30' ytl='45' xbr='70' ybr='55' rotation='90'>"
              "<attribute name='grade'>B</attribute></box><tag label='sunny'/>"
              "<points label='apple' points='1,2;3.5,4'/><polyline label='wire' points='0,0;9,9'/>"
              "<ellipse label='pear' cx='20' cy='20' rx='10' ry='5'/><polygon label='pear' "
              "points='1,1;9,1;5,7'/>"
              "<mask label='pear' rle='1, 2, 2, 1, 3' left='10' top='20' width='3' height='3'/>")));
    const fm_object_columns got = fm_dataset_columns(dataset);
    REQUIRE(got.count == 6 && fm_dataset_describe(dataset).classes == 2);
    REQUIRE(box_is(0, 45, 30, 10, 40) && find_note(context, "rotated-boxes"));
    REQUIRE(box_is(2, 3.5, 4, 0, 0) && got.flags[2] == FM_OBJECT_POINT);
    REQUIRE(box_is(3, 10, 15, 20, 10) && box_is(4, 1, 1, 8, 6));
    REQUIRE(box_is(5, 11, 20, 2, 2) && got.area[5] == 3);
    ck_assert_str_eq(fm_dataset_attribute_at(dataset, 1).value, "B");
}

TEST(cvat_video_keeps_its_empty_frames)
{
    REQUIRE_OK(
        load("<annotations><meta><task><start_frame>0</start_frame><stop_frame>8</stop_frame>"
             "<frame_filter>step=2</frame_filter><original_size><width>64</width><height>48"
             "</height></original_size></task></meta><track id='7' label='apple'>"
             "<box frame='2' outside='0' xtl='1' ytl='1' xbr='2' ybr='2'/>"
             "<box frame='4' outside='1' xtl='1' ytl='1' xbr='2' ybr='2'/></track></annotations>"));
    const fm_object_columns got = fm_dataset_columns(dataset);
    REQUIRE(fm_dataset_describe(dataset).images == 5 && got.count == 1 && got.track[0] == 7);
    ck_assert_str_eq(fm_dataset_image_at(dataset, got.image[0]).key, "frame_000002");
    REQUIRE(fm_dataset_image_at(dataset, 4).width == 64);
}

CORPUS_TEST(real_files_have_their_published_counts)
{
    const struct {
        const char *path;
        size_t images, objects;
    } sets[] = {{"tomato-voc/annotations", 100, 459},
                {"grap-apples-kinect/square_annotations1", 4, 112},
                {"voc100-multiformat/gts/pascalvoc_format", 100, 273},
                {"voc100-multiformat/gts/cvat_format/annotations.xml", 100, 273},
                {"labelme-examples/bbox_detection/data_dataset_voc/Annotations", 3, 9},
                {"x-anylabeling/assets/Annotations", 1, 49}};
    for (size_t i = 0; i < FM_LENGTH(sets); i++) {
        REQUIRE_OK(fm_dataset_load(NULL, corpus_path(sets[i].path), NULL, &dataset, &test_error));
        ck_assert_uint_eq(fm_dataset_describe(dataset).objects, sets[i].objects);
        ck_assert_uint_eq(fm_dataset_describe(dataset).images, sets[i].images);
        fm_dataset_free(dataset);
    }
}
