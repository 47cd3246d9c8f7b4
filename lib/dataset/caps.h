/* Detectors stop at a round number of detections for an image, and say nothing of it. */
#ifndef FM_DATASET_CAPS_H
#define FM_DATASET_CAPS_H

#include <stdbool.h>
#include <stddef.h>

static inline bool fm_is_usual_cap(size_t detections)
{
    return detections == 100 || detections == 200 || detections == 300 || detections == 500 ||
           detections == 1000;
}

#endif
