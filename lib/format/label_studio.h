/* The "result" of a Label Studio annotation. */
#ifndef FM_FORMAT_LABEL_STUDIO_H
#define FM_FORMAT_LABEL_STUDIO_H

#include "format/json_common.h"

enum { FM_REGION_VALUES = 7 };

/* What the results of one id say together. Its memory is reused; empty when zeroed. */
typedef struct fm_region {
    fm_buffer id, next_id, control, label;
    double values[FM_REGION_VALUES]; /* In per cent of the image; NaN if absent. */
    fm_json_numbers points;
    uint32_t width, height;
    double score;
} fm_region;

/* `score` is that of the regions that have none of their own. */
void fm_label_studio_read_regions(fm_json *json, fm_region *region, fm_dataset *dataset,
                                  uint32_t image, double score);
void fm_region_release(fm_region *region);

#endif
