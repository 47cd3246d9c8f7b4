#ifndef FM_DATASET_SPLIT_H
#define FM_DATASET_SPLIT_H

#include <fruitmetrics/split.h>

#include "dataset/dataset.h"

struct fm_split {
    const fm_dataset *dataset;
    uint64_t seed;
    uint8_t *part_of;
    fm_split_info parts[FM_SPLIT_PARTS];
};

#endif
