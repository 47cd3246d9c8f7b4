/* A dataset holds labels or predictions. It is filled, then sealed; from then on it never changes,
 * and threads may share it. */
#ifndef FRUITMETRICS_DATASET_H
#define FRUITMETRICS_DATASET_H

#include <fruitmetrics/context.h>

typedef struct fm_dataset fm_dataset;

typedef enum fm_object_flag {
    FM_OBJECT_CROWD = 1,     /* A region of many fruit: absorbs any number of detections. */
    FM_OBJECT_IGNORE = 2,    /* Neither a hit nor a miss, except under the `coco` protocol. */
    FM_OBJECT_DIFFICULT = 4, /* Neither a hit nor a miss, unless such objects are kept. */
    FM_OBJECT_POINT = 8      /* Has a place but no extent. */
} fm_object_flag;

/* An empty dataset, or NULL if memory is short. */
FM_API fm_dataset *fm_dataset_new(void);
FM_API void fm_dataset_free(fm_dataset *dataset);

/* Ends the filling. Refuses boxes that are not finite or have a negative size, and infinite
 * scores. Sealing twice does nothing. */
FM_API fm_status fm_dataset_seal(fm_context *context, fm_dataset *dataset, fm_error *err);

#endif
