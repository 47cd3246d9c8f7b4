/* Settings files: an operating point and the options of a heatmap model, as versioned JSON. Tuning
 * writes them, and so may people; docs/tuning.md lists the keys. */
#ifndef FRUITMETRICS_SETTINGS_H
#define FRUITMETRICS_SETTINGS_H

#include <fruitmetrics/eval.h>
#include <fruitmetrics/heatmap.h>

typedef struct fm_settings fm_settings;

/* Refuses a key that it does not know, and a later version. After a failure `*settings` is NULL. */
FM_API fm_status fm_settings_load(fm_context *context, const char *path, fm_settings **settings,
                                  fm_error *err);
FM_API void fm_settings_free(fm_settings *settings);

/* Sets the options that the file names, and leaves the others. Either struct may be NULL. They may
 * then point into `settings`, which must outlast their use. */
FM_API void fm_settings_apply(const fm_settings *settings, fm_eval_options *scoring,
                              fm_heatmap_options *heatmap);

/* Writes the operating point of `scoring`, and what `heatmap` gives. Either may be NULL. */
FM_API fm_status fm_settings_save(fm_context *context, const char *path,
                                  const fm_eval_options *scoring, const fm_heatmap_options *heatmap,
                                  fm_error *err);

#endif
