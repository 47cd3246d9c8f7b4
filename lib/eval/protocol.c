#include "eval/protocol.h"

#include <fruitmetrics/eval.h>

#include "base/memory.h"
#include "base/span.h"

static const fm_protocol PROTOCOLS[] = {
    {"default", FM_AP_101_POINT, .averaged = true, .last_cap = FM_NONE, .later_wins = true,
     .heeds_ignore = true},
    {"coco", FM_AP_101_POINT, .averaged = true, .last_cap = 100, .later_wins = true},
    {"voc", FM_AP_ALL_POINT, .last_cap = FM_NONE, .best_only = true, .inclusive_pixels = true,
     .heeds_ignore = true},
    {"voc07", FM_AP_11_POINT, .last_cap = FM_NONE, .best_only = true, .inclusive_pixels = true,
     .heeds_ignore = true},
    {"ultralytics", FM_AP_ULTRALYTICS, .averaged = true, .last_cap = FM_NONE, .heeds_ignore = true},
    {"ultralytics-8.3", FM_AP_ULTRALYTICS_8_3, .averaged = true, .last_cap = FM_NONE,
     .best_only = true, .heeds_ignore = true},
};

const char *fm_protocol_name(size_t index)
{
    return index < FM_LENGTH(PROTOCOLS) ? PROTOCOLS[index].name : NULL;
}

fm_status fm_protocol_find(const char *name, const fm_protocol **protocol, fm_error *err)
{
    char known[128];
    size_t used = 0;
    for (size_t i = 0; i < FM_LENGTH(PROTOCOLS); i++) {
        *protocol = &PROTOCOLS[i];
        if (!name || !*name || fm_span_alike(fm_span_of(name), fm_span_of(PROTOCOLS[i].name)))
            return FM_OK;
        used += fm_snprintf(known + used, sizeof known - used, "%s%s", i ? ", " : "",
                            PROTOCOLS[i].name);
    }
    return fm_fail(err, FM_ERROR_ARGUMENT, "there is no protocol \"%s\"; use one of %s", name,
                   known);
}
