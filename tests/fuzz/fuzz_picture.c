/* The headers and EXIF of PNG and JPEG files, their pixels, and the same files as masks. */
#include "codec/picture.h"
#include "fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fm_context *context = fm_context_new();
    fm_context_set_limit(context, FM_LIMIT_PIXELS, 1 << 14);
    const fm_source source = fm_source_of_memory("a", data, size);
    uint32_t width, height;
    const fm_status measured = fm_picture_measure(&source, &width, &height, NULL);
    fm_picture picture;
    if (fm_picture_decode(context, &source, &picture, NULL) == FM_OK) {
        require(measured != FM_OK || (picture.width == width && picture.height == height));
        fm_free(picture.pixels);
    }

    fm_load_options options;
    fm_load_options_init(&options, sizeof options);
    options.mask_mode = (fm_mask_mode)(size % (FM_MASK_BINARY + 1));
    fm_dataset *dataset;
    fm_dataset_load_memory(context, "a.png", data, size, &options, &dataset, NULL);
    fm_dataset_free(dataset);
    fm_context_free(context);
    return 0;
}
