/* From a detector's predictions to a harvest: harvest PREDICTIONS MANIFEST HAND_COUNTS */
#include <stdio.h>

#include <fruitmetrics/count.h>
#include <fruitmetrics/harvest.h>
#include <fruitmetrics/load.h>

int main(int argc, char **argv)
{
    if (argc != 4) {
        fputs("usage: harvest PREDICTIONS MANIFEST HAND_COUNTS\n", stderr);
        return 2;
    }
    fm_load_options loading;
    fm_load_options_init(&loading, sizeof loading);
    loading.predictions = true;
    fm_count_options counting;
    fm_count_options_init(&counting, sizeof counting);
    counting.manifest = argv[2];
    fm_trees_options sheet;
    fm_trees_options_init(&sheet, sizeof sheet);
    sheet.hand = true;

    fm_dataset *predictions = NULL;
    fm_counts *counts = NULL;
    fm_trees *hand = NULL;
    fm_calibration *calibration = NULL;
    fm_yield *yield = NULL;
    fm_error err;
    const bool failed =
        fm_dataset_load(NULL, argv[1], &loading, &predictions, &err) ||
        fm_count_fruit(NULL, predictions, &counting, &counts, &err) ||
        fm_trees_load(NULL, argv[3], &sheet, &hand, &err) ||
        fm_calibrate(NULL, fm_counts_trees(counts), hand, NULL, &calibration, &err) ||
        fm_yield_estimate(NULL, fm_counts_trees(counts), calibration, NULL, &yield, &err);

    if (failed) {
        fprintf(stderr, "%s\n", err.message);
    } else {
        const fm_estimate total = fm_yield_summarize(yield).total;
        printf("%.0f fruit [%.0f, %.0f]\n", total.value, total.interval.low, total.interval.high);
    }
    fm_yield_free(yield);
    fm_calibration_free(calibration);
    fm_trees_free(hand);
    fm_counts_free(counts);
    fm_dataset_free(predictions);
    return failed;
}
