/* A tile pattern on the first line and the tiles' detections after it; or a table of tiles. */
#include "fuzz/fuzz.h"

static void merge(fm_dataset *tiled, fm_tile_options options)
{
    fm_dataset *merged = NULL;
    options.size = sizeof options;
    if (tiled)
        fm_tiles_merge(NULL, tiled, &options, &merged, NULL);
    fm_dataset_free(merged);
    fm_dataset_free(tiled);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    merge(dataset_from("image,x,y,w,h\na.png,50,9,10,10\nb.png,2,9,10,10\n"),
          (fm_tile_options){.tiles = as_file(data, size, ".csv")});

    char pattern[128];
    fm_dataset *tiled;
    take_line(&data, &size, pattern);
    fm_dataset_load_memory(NULL, "a.csv", data, size, NULL, &tiled, NULL);
    merge(tiled,
          (fm_tile_options){.tile_pattern = pattern, .tile_size = {64, 64}, .tile_step = {48, 48}});
    return 0;
}
