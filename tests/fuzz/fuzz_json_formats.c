/* Any bytes are refused, or load as a sound dataset, the same with scalar and with vector code. */
#include <stdlib.h>

#include <fruitmetrics/load.h>

#include "dataset/dataset.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static fm_dataset *load(const uint8_t *data, size_t size, fm_cpu_level level)
{
    fm_context *context = fm_context_new();
    fm_context_set_cpu_level(context, level);
    fm_context_set_limit(context, FM_LIMIT_PIXELS, 1 << 20);
    fm_load_options options;
    fm_load_options_init(&options, sizeof options);
    options.predictions = size & 1;
    options.skip_shapes = size & 2;

    fm_dataset *dataset;
    fm_error err;
    fm_dataset_load_memory(context, "fuzz.json", data, size, &options, &dataset, &err);
    fm_context_free(context);
    return dataset;
}

static bool agree(const fm_dataset *a, const fm_dataset *b)
{
    bool same = a->objects.count == b->objects.count;
    for (size_t i = 0; same && i < a->objects.count; i++) {
        const fm_object x = fm_dataset_object(a, i), y = fm_dataset_object(b, i);
        same = x.image == y.image && x.image < a->images.count && x.class_index == y.class_index &&
               x.class_index < a->classes.count && x.box.x == y.box.x && x.box.y == y.box.y &&
               x.box.w == y.box.w && x.box.h == y.box.h;
    }
    return same &&
           (a->shapes.count == 0 || a->shapes.at[a->shapes.count - 1].object < a->objects.count);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fm_dataset *scalar = load(data, size, FM_CPU_SCALAR), *vector = load(data, size, FM_CPU_AVX512);
    if (!scalar != !vector || (scalar && !agree(scalar, vector)))
        abort();
    fm_dataset_free(scalar);
    fm_dataset_free(vector);
    return 0;
}
