#include "support/scenes.h"

#include "support/test.h"

static fm_dataset *with_images(int first, int count)
{
    fm_dataset *dataset = fm_dataset_new();
    for (int id = first; id < first + count; id++) {
        const uint32_t image = fm_dataset_image_with_id(dataset, id);
        dataset->images.at[image].width = dataset->images.at[image].height = 100;
    }
    dataset->traits = FM_TRAIT_LAYOUT_NAMED;
    return dataset;
}

static void push(fm_dataset *dataset, test_object given)
{
    fm_object object = fm_object_of(fm_dataset_image_with_id(dataset, given.image),
                                    fm_dataset_class_with_id(dataset, given.class_id), given.box);
    object.score = given.score != 0 ? given.score : NAN;
    object.flags = given.flags;
    REQUIRE(fm_dataset_push(dataset, &object));
}

fm_dataset *dataset_of(int images, const test_object *objects, size_t count)
{
    fm_dataset *dataset = with_images(1, images);
    for (size_t i = 0; i < count; i++)
        push(dataset, objects[i]);
    REQUIRE_OK(fm_dataset_seal(NULL, dataset, &test_error));
    return dataset;
}

static double grid(fm_random *random, uint32_t cells)
{
    return 4.0 * fm_random_below(random, cells);
}

static void fill_image(random_scenes scenes, int image, fm_dataset *truth, fm_dataset *predictions)
{
    fm_random random = fm_random_start(scenes.seed, (uint64_t)image);
    const uint32_t extent = 8 + scenes.most_truths / 2;
    for (uint32_t left = fm_random_below(&random, scenes.most_truths + 1); left > 0; left--) {
        test_object object = {image, 1 + (int)fm_random_below(&random, (uint32_t)scenes.classes),
                              .box = {grid(&random, extent), grid(&random, extent), 0, 0}};
        object.box.w = 8 + grid(&random, fm_random_below(&random, 4) ? 9 : 30);
        object.box.h = object.box.w + grid(&random, 3);
        object.flags = fm_random_below(&random, 20) ? 0 : FM_OBJECT_CROWD;
        if (fm_random_below(&random, 5))
            push(truth, object);

        object.flags = 0;
        for (uint32_t found = fm_random_below(&random, 4); found > 0; found--) {
            object.box.x += grid(&random, 2);
            object.box.h += grid(&random, 2);
            object.score = (1 + fm_random_below(&random, 40)) / 40.0;
            push(predictions, object);
        }
    }
}

void random_datasets(random_scenes scenes, fm_dataset **truth, fm_dataset **predictions)
{
    *truth = with_images(scenes.first_image, scenes.images);
    *predictions = with_images(scenes.first_image, scenes.images);
    for (int id = 1; id <= scenes.classes; id++) /* In an order of this range's own. */
        fm_dataset_class_with_id(*truth, 1 + (id + scenes.first_image) % scenes.classes);
    for (int i = 0; i < scenes.images; i++)
        fill_image(scenes, scenes.first_image + i, *truth, *predictions);
    REQUIRE_OK(fm_dataset_seal(NULL, *truth, &test_error));
    REQUIRE_OK(fm_dataset_seal(NULL, *predictions, &test_error));
}

static bool same_bytes(const void *a, const void *b, size_t size)
{
    return a && b ? memcmp(a, b, size) == 0 : a == b;
}

bool same_results(const fm_result *a, const fm_result *b)
{
    size_t classes, other_classes, ranges;
    fm_result_classes(a, &classes);
    fm_result_classes(b, &other_classes);
    fm_result_sizes(a, &ranges);
    bool same = classes == other_classes &&
                same_bytes(fm_result_summary(a), fm_result_summary(b), sizeof(fm_summary));

    const fm_method *method = fm_result_method(a);
    const size_t bytes = classes * method->threshold_count * sizeof(double);
    for (size_t i = 0; same && i < ranges * method->cap_count; i++) {
        const fm_sampled_curves left = fm_result_samples(a, i % ranges, i / ranges);
        const fm_sampled_curves right = fm_result_samples(b, i % ranges, i / ranges);
        same = same_bytes(left.recall, right.recall, bytes) &&
               same_bytes(left.precision, right.precision, bytes * method->recall_step_count) &&
               same_bytes(left.scores, right.scores, bytes * method->recall_step_count);
    }
    return same;
}
