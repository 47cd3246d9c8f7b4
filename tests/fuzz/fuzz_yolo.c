#include <fruitmetrics/load.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fm_load_options options;
    fm_load_options_init(&options, sizeof options);
    options.format = size % 5 == 0 ? "yolo-polygon" : "yolo";
    options.skip_shapes = options.skip_empty_rows = size % 2 == 0;
    options.keypoint_shape[0] = size % 7 == 0 ? 2 : 0;
    options.keypoint_shape[1] = 3;

    for (int side = 0; side < 2; side++) {
        fm_dataset *dataset;
        options.predictions = side == 1;
        fm_dataset_load_memory(NULL, "a.txt", data, size, &options, &dataset, NULL);
        fm_dataset_free(dataset);
    }
    return 0;
}
