/* Tables and MOT text, and with them the recognition of every format. */
#include <fruitmetrics/load.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const FORMATS[] = {NULL, "table", "mot", "voc-results"};
    static const char *const COLUMNS[] = {NULL, NULL, "class,score,x1,y1,x2,y2", "image,count",
                                          "cx,cy,r,class"};
    fm_load_options options;
    fm_load_options_init(&options, sizeof options);
    options.columns = COLUMNS[size % 5];
    options.predictions = size % 2 == 0;
    options.drop_duplicates = size % 3 == 0;

    for (size_t i = 0; i < sizeof FORMATS / sizeof FORMATS[0]; i++) {
        fm_dataset *dataset;
        options.format = FORMATS[i];
        fm_dataset_load_memory(NULL, "a.csv", data, size, &options, &dataset, NULL);
        fm_dataset_free(dataset);
    }
    return 0;
}
