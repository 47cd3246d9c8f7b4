/* Every real set of text files, against the counts that its source gives. */
#include "support/loaded.h"

typedef struct text_set {
    const char *path;
    fm_load_options options;
    size_t images, objects, classes;
    const char *refusal; /* What its message must hold, if it is refused. */
} text_set;

#define TRUTH     \
    {             \
        .size = 0 \
    }
#define MODEL               \
    {                       \
        .predictions = true \
    }

static const text_set SETS[] = {
    {"acfr-apples/apples", TRUTH, 40, 173, 1, NULL},
    {"acfr-apples/apples/annotations", TRUTH, 112, 554, 1, NULL},
    {"acfr-apples/rectangular_annotations", TRUTH, 112, 554, 1, NULL},
    {"applebbch81", {.split = "val"}, 184, 1521, 1, NULL},
    {"applebbch81/data/json", TRUTH, 8, 50, 1, NULL},
    {"applebbch81/data/labels", TRUTH, 184, 1521, 1, NULL},
    {"bloodcells-ultralytics/TXL_PBC", TRUTH, 144, 2651, 3, NULL},
    {"bloodcells-ultralytics/TXL_PBC/data.yaml", {.split = "test"}, 144, 2651, 3, NULL},
    {"bloodcells-ultralytics/runs/detect/predict", MODEL, 20, 463, 3, NULL},
    {"frutillas-tracking/results/tracking/mot_results.txt", MODEL, 38, 637, 3, NULL},
    {"grap-apples-kinect", TRUTH, 4, 112, 28, NULL},
    {"grap-apples-kinect/annotations", TRUTH, 0, 0, 0, "--columns"},
    {"grap-apples-kinect/annotations", {.columns = "-,x,y,w,h,-"}, 4, 112, 1, NULL},
    {"mango-roboflow/config/data.yaml", TRUTH, 0, 0, 0, "tried"},
    {"mango-roboflow/data", TRUTH, 3, 19, 1, NULL},
    {"padilla-7-images/groundtruths", TRUTH, 0, 0, 0, "--columns class,x,y,w,h"},
    {"padilla-7-images/groundtruths", {.columns = "class,x,y,w,h"}, 7, 15, 1, NULL},
    {"padilla-7-images/groundtruths_rel", TRUTH, 0, 0, 0, "--columns"},
    {"padilla-7-images/groundtruths_rel", {.columns = "class,cx,cy,w,h"}, 7, 15, 1, NULL},
    {"padilla-7-images/detections", MODEL, 0, 0, 0, "--pred-columns class,score,x,y,w,h"},
    {"padilla-7-images/detections", {.columns = "class,score,x,y,w,h"}, 7, 24, 1, NULL},
    {"padilla-7-images/detections_rel", MODEL, 0, 0, 0, "--pred-columns"},
    {"peanut-count-vs-yield", TRUTH, 0, 0, 0, "--columns"},
    {"peanut-count-vs-yield/peanut_analysis_tifton_modified.xlsx", TRUTH, 0, 0, 0, "as CSV"},
    {"strawberry-yolov7/input/ground-truth", TRUTH, 300, 1711, 3, NULL},
    {"strawberry-yolov7/input/detection-results", MODEL, 300, 1753, 3, NULL},
    {"tomato-roboflow-seg", TRUTH, 7, 158, 1, NULL},
    {"tomato-roboflow-seg/data.yaml", TRUTH, 7, 158, 1, NULL},
    {"ultralytics-save-conf", MODEL, 2, 15, 1, NULL},
    {"voc100-multiformat/gts/yolo_format", TRUTH, 100, 273, 20, NULL},
    {"voc100-multiformat/gts/yolo_format", MODEL, 100, 273, 20, NULL},
    {"voc100-multiformat/gts/openimages_format", TRUTH, 100, 273, 20, NULL},
    {"voc100-multiformat/dets/abs_xywh", MODEL, 0, 0, 0, "--pred-columns class,score,x,y,w,h"},
    {"voc100-multiformat/dets/abs_xywh", {.columns = "class,score,x,y,w,h"}, 98, 452, 20, NULL},
    {"voc100-multiformat/dets/rel_xywh", MODEL, 0, 0, 0, "--pred-columns class,score,cx,cy,w,h"},
    {"wgisd", TRUTH, 0, 0, 0, "holds one format"},
    {"wgisd", {.split = "test"}, 58, 0, 1, NULL},
    {"wgisd/test.txt", TRUTH, 0, 0, 0, "--split test"},
    {"wgisd/data", TRUTH, 60, 864, 1, NULL},
    {"wgisd/contrib/berries", TRUTH, 1, 505, 1, NULL},
    {"x-anylabeling/assets/labels", TRUTH, 1, 49, 80, NULL},
    {"x-anylabeling/assets/MOT/gt.txt", TRUTH, 0, 1704, 0, NULL},
    {"x-anylabeling/examples/segmentation/instance_segmentation", TRUTH, 1, 2, 2, NULL},
};

/* 0 stands for a figure that the source does not give. */
static bool agrees(size_t found, size_t expected)
{
    return expected == 0 || found == expected;
}

CORPUS_TEST(each_set_loads_or_names_its_remedy)
{
    for (size_t i = 0; i < FM_LENGTH(SETS); i++) {
        const text_set *set = &SETS[i];
        const fm_status status =
            try_load(corpus_path(set->path),
                     OPTIONS(.predictions = set->options.predictions, .split = set->options.split,
                             .columns = set->options.columns));
        if (set->refusal) {
            ck_assert_msg(status == FM_ERROR_INPUT && strstr(test_error.message, set->refusal),
                          "%s: %s", set->path, status == FM_OK ? "loads" : test_error.message);
            continue;
        }
        ck_assert_msg(status == FM_OK, "%s", test_error.message);
        ck_assert_msg(agrees(loaded->images.count, set->images) &&
                          agrees(loaded->objects.count, set->objects) &&
                          agrees(loaded->classes.count, set->classes),
                      "%s: %zu images, %zu objects, %zu classes", set->path, loaded->images.count,
                      loaded->objects.count, loaded->classes.count);
    }
}

CORPUS_TEST(turned_pictures_give_their_upright_size)
{
    write_text("labels/Landscape_6.txt", "0 .5 .25 .2 .1");
    REQUIRE_OK(try_load("labels", OPTIONS(.images = corpus_path("exif-orientation"))));
    REQUIRE(loaded->images.count == 8);
    for (size_t i = 0; i < loaded->images.count; i++)
        REQUIRE(loaded->images.at[i].width == 600 && loaded->images.at[i].height == 450);
}
