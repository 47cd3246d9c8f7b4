/* Any bytes are refused, or give an array that survives being written and read again. */
#include <stdlib.h>

#include "base/element.h"
#include "codec/npy.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fm_context *context = fm_context_new();
    fm_context_set_limit(context, FM_LIMIT_INFLATED_BYTES, 1 << 20);
    fm_source source = fm_source_of_memory("fuzz", data, size);
    fm_ndarray array, again;
    if (fm_npy_read(context, &source, NULL, &array, NULL) == FM_OK) {
        fm_buffer file = {0};
        if (fm_npy_write(&array, &file, NULL) != FM_OK)
            abort();
        source = fm_source_of_memory("again", file.at, file.length);
        if (fm_npy_read(context, &source, NULL, &again, NULL) != FM_OK ||
            again.count != array.count ||
            memcmp(again.elements, array.elements, array.count * fm_type_size(array.type)) != 0)
            abort();
        fm_free(array.elements);
        fm_free(again.elements);
        fm_buffer_release(&file);
    }
    fm_context_free(context);
    return 0;
}
