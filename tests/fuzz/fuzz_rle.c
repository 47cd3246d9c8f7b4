/* A width byte, a height byte and a string. The scalar and the vector code must agree on whether it
 * is a mask, and a mask must survive being packed and unpacked. */
#include <stdlib.h>

#include "geometry/counts.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static bool unpack(const fm_context *context, const uint8_t *sides, fm_span text, fm_mask *mask)
{
    return fm_mask_start(context, mask, sides[0], sides[1], NULL) == FM_OK &&
           fm_mask_unpack(context, mask, text, NULL) == FM_OK;
}

static bool equal(const fm_mask *a, const fm_mask *b)
{
    return a->count == b->count &&
           (a->count == 0 || memcmp(a->at, b->at, a->count * sizeof *a->at) == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size < 2)
        return 0;
    fm_context *scalar = fm_context_new();
    fm_context_set_cpu_level(scalar, FM_CPU_SCALAR);
    const fm_span text = {(const char *)data + 2, size - 2};
    fm_mask mask = {0}, other = {0};
    fm_buffer packed = {0};

    const bool sound = unpack(NULL, data, text, &mask);
    if (sound != unpack(scalar, data, text, &other))
        abort();
    if (sound) {
        fm_mask_pack(&mask, &packed);
        if (!equal(&mask, &other) || !unpack(NULL, data, fm_buffer_span(&packed), &other) ||
            !equal(&mask, &other) ||
            fm_mask_shared(&mask, &other) != fm_mask_extent(NULL, &mask).area)
            abort();
    }
    fm_buffer_release(&packed);
    fm_free(mask.at);
    fm_free(other.at);
    fm_context_free(scalar);
    return 0;
}
