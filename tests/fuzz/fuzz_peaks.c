/* Any bytes, as samples of any type and shape, are refused or give the same peaks with and without
 * vector code. As a file of peaks they are refused or read. */
#include <stdlib.h>
#include <string.h>

#include <fruitmetrics/heatmap.h>
#include <fruitmetrics/load.h>

#include "base/element.h"

enum { TYPE, WIDTH, SIGMA, HEIGHT_AND_SIGMOID, HEAD_BYTES };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void search(const uint8_t *head, size_t bytes)
{
    const fm_type type = (fm_type)(head[TYPE] % (FM_BOOL + 1));
    const size_t width = (size_t)head[WIDTH] + 1;
    const fm_heatmap heatmap =
        fm_heatmap_of(head + HEAD_BYTES, type, width, bytes / fm_type_size(type) / width);
    fm_heatmap_options options;
    fm_heatmap_options_init(&options, sizeof options);
    options.sigma = 0.1 + head[SIGMA] / 32.0;
    options.min_height = head[HEIGHT_AND_SIGMOID] / 256.0;
    options.sigmoid = head[HEIGHT_AND_SIGMOID] % 2;

    fm_context *context = fm_context_new();
    fm_context_set_cpu_level(context, FM_CPU_SCALAR);
    fm_peaks *scalar = fm_peaks_new();
    fm_peaks *vector = fm_peaks_new();
    if (fm_peaks_find(context, &heatmap, &options, scalar, NULL) !=
        fm_peaks_find(NULL, &heatmap, &options, vector, NULL))
        abort();
    const size_t count = fm_peaks_count(scalar);
    if (count != fm_peaks_count(vector) ||
        (count > 0 &&
         memcmp(fm_peaks_data(scalar), fm_peaks_data(vector), count * sizeof(fm_peak)) != 0))
        abort();
    fm_peaks_free(scalar);
    fm_peaks_free(vector);
    fm_context_free(context);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size > HEAD_BYTES)
        search(data, size - HEAD_BYTES);

    fm_load_options options;
    fm_load_options_init(&options, sizeof options);
    options.format = "peaks";
    fm_dataset *dataset;
    if (fm_dataset_load_memory(NULL, "fuzz", data, size, &options, &dataset, NULL) == FM_OK)
        fm_dataset_free(dataset);
    return 0;
}
