/* What jansson reads, we read alike, in windows of any size; and a number is what strtod makes it.
 */
#include <math.h>

#include "codec/json_tree.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void compare_number(const char *text, size_t size)
{
    double value;
    const char *end = fm_number_scan(text, text + size, &value);
    if (!end)
        return;
    char *copy = strndup(text, (size_t)(end - text));
    const double wanted = strtod(copy, NULL);
    if (value != wanted || signbit(value) != signbit(wanted))
        abort();
    free(copy);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    compare_number((const char *)data, size);

    /* jansson passes over a NUL that follows a number. */
    json_t *wanted =
        memchr(data, 0, size) ? NULL : json_loadb((const char *)data, size, JANSSON_FLAGS, NULL);
    const fm_source source = fm_source_of_memory("fuzz", data, size);
    fm_json json = {0};
    for (int skipping = 0; skipping < 2; skipping++) {
        fm_error err;
        fm_json_start(&json, NULL, &source, &err);
        json.window_bytes = 1 + size % 97;
        json_t *got = skipping ? NULL : read_tree(&json);
        if (skipping)
            fm_json_skip(&json);
        const fm_status status = fm_json_finish(&json);
        if (wanted && status != FM_ERROR_LIMIT &&
            (status != FM_OK || (!skipping && !json_equal(got, wanted))))
            abort();
        json_decref(got);
    }
    fm_json_release(&json);
    json_decref(wanted);
    return 0;
}
