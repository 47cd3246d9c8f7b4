/* What reports share with settings files. */
#ifndef FM_EVAL_SETTINGS_H
#define FM_EVAL_SETTINGS_H

#include <fruitmetrics/settings.h>

#include "codec/json_writer.h"

/* "box", "mask" or "center". */
const char *fm_match_name(fm_match_kind match);

/* Writes settings as members of the open object. Either struct may be NULL. */
void fm_settings_write(fm_json_writer *json, const fm_eval_options *scoring,
                       const fm_heatmap_options *heatmap);

#endif
