/* Small datasets for the tests of evaluation. */
#ifndef FM_TESTS_SCENES_H
#define FM_TESTS_SCENES_H

#include <fruitmetrics/result.h>

#include "dataset/dataset.h"

/* An object, whose image and class are ids. */
typedef struct test_object {
    int image, class_id;
    fm_box box;
    double score;
    uint8_t flags;
} test_object;

/* Sealed, with images 1 to `images` of 100 x 100. A score of 0 stands for none. */
fm_dataset *dataset_of(int images, const test_object *objects, size_t count);

#define DATASET(images, ...)                               \
    dataset_of(images, (const test_object[]){__VA_ARGS__}, \
               sizeof((const test_object[]){__VA_ARGS__}) / sizeof(test_object))

/* Crowded boxes on a coarse grid, so that scores and IoUs tie, with crowds and empty images. Each
 * image depends only on the seed and its id, so a range of ids is a part of a larger range. */
typedef struct random_scenes {
    uint64_t seed;
    int first_image, images, classes;
    unsigned most_truths;
} random_scenes;

void random_datasets(random_scenes scenes, fm_dataset **truth, fm_dataset **predictions);

/* Equal in every bit of their figures and samples. */
bool same_results(const fm_result *a, const fm_result *b);

#endif
