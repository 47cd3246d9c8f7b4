/* Lists of classes on the first two lines, and then any dataset, which is checked and scored
 * against itself: what a reader lets through must be safe for everything after it. */
#include "fuzz/fuzz.h"

static void score(fm_context *context, const fm_dataset *dataset, const fm_eval_options *options)
{
    fm_result *result;
    if (fm_evaluate(context, dataset, dataset, options, &result, NULL) != FM_OK)
        return;
    fm_diagnosis *diagnosis;
    if (fm_diagnose(context, result, dataset, dataset, &diagnosis, NULL) == FM_OK)
        fm_diagnosis_free(diagnosis);
    char *text;
    require(fm_result_render(context, result, FM_OUTPUT_TEXT, &text, NULL) == FM_OK);
    fm_free(text);
    fm_result_free(result);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char classes[128], class_map[128];
    fm_eval_options options;
    fm_eval_options_init(&options, sizeof options);
    options.classes = *take_line(&data, &size, classes) ? classes : NULL;
    options.class_map = *take_line(&data, &size, class_map) ? class_map : NULL;
    options.match = (fm_match_kind)(size % (FM_MATCH_CENTER + 1));
    options.assignment = size % 4 ? FM_ASSIGN_AUTO : FM_ASSIGN_OPTIMAL;
    options.pairs = true;

    fm_context *context = fm_context_new();
    fm_context_set_limit(context, FM_LIMIT_PIXELS, 1 << 16);
    fm_dataset *dataset;
    if (fm_dataset_load_memory(context, "a", data, size, NULL, &dataset, NULL) == FM_OK) {
        fm_check *check;
        if (fm_check_run(context, (const fm_dataset *[]){dataset}, 1, NULL, &check, NULL) == FM_OK)
            fm_check_free(check);
        score(context, dataset, &options);
    }
    fm_dataset_free(dataset);
    fm_context_free(context);
    return 0;
}
