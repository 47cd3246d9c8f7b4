/* Manifests, as counting and the grouping of images read them. */
#include "fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fm_dataset *dataset = dataset_from("image,x,y,w,h\na.png,50,9,10,10\nb.png,2,9,10,10\n");
    fm_count_options counting;
    fm_count_options_init(&counting, sizeof counting);
    counting.manifest = as_file(data, size, ".csv");
    fm_counts *counts;
    if (fm_count_fruit(NULL, dataset, &counting, &counts, NULL) == FM_OK)
        fm_counts_free(counts);

    fm_eval_options scoring;
    fm_eval_options_init(&scoring, sizeof scoring);
    scoring.manifest = counting.manifest;
    scoring.group_by = "row+tree";
    fm_result *result;
    fm_evaluate(NULL, dataset, dataset, &scoring, &result, NULL);
    fm_result_free(result);
    fm_dataset_free(dataset);
    return 0;
}
