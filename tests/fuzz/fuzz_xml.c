#include <fruitmetrics/load.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *const formats[] = {"voc", "cvat"};
    fm_context *context = fm_context_new();
    fm_context_set_limit(context, FM_LIMIT_PIXELS, 1 << 16);
    fm_load_options options;
    fm_load_options_init(&options, sizeof options);
    options.predictions = options.one_based = size % 2 == 0;

    for (size_t i = 0; i < 2; i++) {
        fm_dataset *dataset;
        options.format = formats[i];
        fm_dataset_load_memory(context, "a.xml", data, size, &options, &dataset, NULL);
        fm_dataset_free(dataset);
    }
    fm_context_free(context);
    return 0;
}
