/* How often the default 95% intervals hold the true value, in simulated orchards whose errors
 * cluster by image, and how often two equally good models are called different.
 *
 *     coverage IMAGES ORCHARDS
 *
 * The true value is that of 40,000 images. Prints one line of JSON. */
#include <stdio.h>
#include <stdlib.h>

#include <fruitmetrics/fruitmetrics.h>

#include "dataset/dataset.h"

enum { POPULATION = 40000, MODELS = 2 };

static void must(bool ok)
{
    if (!ok)
        abort();
}

static void add(fm_dataset *dataset, int64_t image, fm_box box, double score)
{
    fm_object object = fm_object_of(fm_dataset_image_with_id(dataset, image),
                                    fm_dataset_class_with_id(dataset, 1), box);
    object.score = score;
    must(fm_dataset_push(dataset, &object));
}

/* In a hard image a model misses more, places worse and invents more. Half of the hardness is the
 * image's own, and half is this model's luck with it. */
static void detect(fm_random *random, fm_dataset *found, int64_t image, uint32_t fruit,
                   double shade)
{
    const double hardness = (shade + fm_random_unit(random)) / 2;
    for (uint32_t i = 0; i < fruit; i++) {
        const fm_box box = {100.0 * i + 16 * hardness * fm_random_unit(random), 0, 30, 30};
        if (fm_random_unit(random) > 0.6 * hardness)
            add(found, image, box, 1 - fm_random_unit(random) * (0.3 + 0.7 * hardness));
        if (fm_random_unit(random) < 0.7 * hardness * hardness)
            add(found, image, (fm_box){100.0 * i, 100, 30, 30}, 0.8 * fm_random_unit(random));
    }
}

static void score_orchard(uint64_t seed, int images, fm_result *results[MODELS])
{
    fm_random random = fm_random_start(seed, 0);
    fm_dataset *truth = fm_dataset_new();
    fm_dataset *found[MODELS] = {fm_dataset_new(), fm_dataset_new()};
    for (int image = 0; image < images; image++) {
        const uint32_t fruit = 2 + fm_random_below(&random, 2 + fm_random_below(&random, 60));
        const double shade = fm_random_unit(&random);
        for (uint32_t i = 0; i < fruit; i++)
            add(truth, image, (fm_box){100.0 * i, 0, 30, 30}, NAN);
        for (int model = 0; model < MODELS; model++)
            detect(&random, found[model], image, fruit, shade);
    }
    must(fm_dataset_seal(NULL, truth, NULL) == FM_OK);
    for (int model = 0; model < MODELS; model++) {
        must(fm_dataset_seal(NULL, found[model], NULL) == FM_OK &&
             fm_evaluate(NULL, truth, found[model], NULL, &results[model], NULL) == FM_OK);
        fm_dataset_free(found[model]);
    }
    fm_dataset_free(truth);
}

static bool holds(fm_interval interval, double value)
{
    return interval.low <= value && value <= interval.high;
}

int main(int argc, char **argv)
{
    must(argc == 3);
    const int images = atoi(argv[1]);
    const int orchards = atoi(argv[2]);
    fm_result *population[MODELS];
    score_orchard(0, POPULATION, population);
    const fm_summary *all = fm_result_summary(population[0]);

    const char *const names[] = {"ap",        "f1",     "mae",        "bias",
                                 "precision", "recall", "ap_differs", "f1_differs"};
    int counts[FM_LENGTH(names)] = {0};
    for (int orchard = 1; orchard <= orchards; orchard++) {
        fm_result *results[MODELS];
        fm_comparison *pair;
        score_orchard((uint64_t)orchard, images, results);
        must(fm_compare(NULL, (const fm_result *const *)results, NULL, MODELS, NULL, &pair, NULL) ==
             FM_OK);
        const bool outcomes[] = {
            holds(fm_comparison_figure(pair, 0, FM_METRIC_AP).ci, all->ap),
            holds(fm_comparison_figure(pair, 0, FM_METRIC_F1).ci, all->pooled.f1),
            holds(fm_comparison_figure(pair, 0, FM_METRIC_MAE).ci, all->count.mae),
            holds(fm_comparison_figure(pair, 0, FM_METRIC_BIAS).ci, all->count.bias),
            holds(fm_result_summary(results[0])->precision_ci, all->pooled.precision),
            holds(fm_result_summary(results[0])->recall_ci, all->pooled.recall),
            !holds(fm_comparison_difference(pair, 0, 1, FM_METRIC_AP).ci, 0),
            !holds(fm_comparison_difference(pair, 0, 1, FM_METRIC_F1).ci, 0),
        };
        for (size_t i = 0; i < FM_LENGTH(names); i++)
            counts[i] += outcomes[i];
        fm_comparison_free(pair);
        fm_result_free(results[0]);
        fm_result_free(results[1]);
    }
    for (size_t i = 0; i < FM_LENGTH(names); i++)
        printf("%s\"%s\": %.4f", i ? ", " : "{", names[i], counts[i] / (double)orchards);
    puts("}");
    fm_result_free(population[0]);
    fm_result_free(population[1]);
    return 0;
}
