/* Tables of trees and saved calibrations, and the estimate that they give. */
#include "fuzz/fuzz.h"

static void estimate(const fm_trees *counts, fm_calibration *calibration,
                     const fm_yield_options *options)
{
    fm_yield *yield;
    char *text = NULL;
    if (fm_yield_estimate(NULL, counts, calibration, options, &yield, NULL) == FM_OK) {
        require(fm_yield_render(NULL, yield, FM_OUTPUT_TEXT, &text, NULL) == FM_OK);
        fm_yield_free(yield);
    }
    fm_free(text);
    fm_calibration_free(calibration);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *path = as_file(data, size, ".csv");
    fm_yield_options options;
    fm_yield_options_init(&options, sizeof options);
    options.carry_over = true;

    fm_trees *counts, *hand;
    fm_calibration *calibration;
    if (fm_calibration_load(NULL, path, &calibration, NULL) == FM_OK) {
        const fm_tree trees[] = {{"1", "a", "A", 40, 0}, {"2", "a", "A", 7, 0}};
        require(fm_trees_from_array(trees, 2, &counts, NULL) == FM_OK);
        estimate(counts, calibration, &options);
        fm_trees_free(counts);
    }

    fm_trees_load(NULL, path, NULL, &counts, NULL);
    fm_trees_load(NULL, path, &(fm_trees_options){sizeof(fm_trees_options), .hand = true}, &hand,
                  NULL);
    if (counts && hand && fm_calibrate(NULL, counts, hand, &options, &calibration, NULL) == FM_OK)
        estimate(counts, calibration, &options);
    fm_trees_free(counts);
    fm_trees_free(hand);
    return 0;
}
