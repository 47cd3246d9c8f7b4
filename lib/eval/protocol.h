/* The protocols, as data for the one matcher and the one tracer of curves. */
#ifndef FM_EVAL_PROTOCOL_H
#define FM_EVAL_PROTOCOL_H

#include <fruitmetrics/curve.h>

#include "base/error.h"

typedef struct fm_protocol {
    const char *name;
    fm_interpolation interpolation;
    bool averaged;     /* AP is the mean over IoU 0.50, 0.55, ... 0.95, and not that at --iou. */
    uint32_t last_cap; /* FM_NONE for none. */
    bool later_wins, best_only, inclusive_pixels; /* As in fm_policy. */
    bool heeds_ignore;                            /* pycocotools overwrites a truth's `ignore`. */
} fm_protocol;

/* NULL or empty text names the default. Letter case does not matter. */
fm_status fm_protocol_find(const char *name, const fm_protocol **protocol, fm_error *err);

#endif
