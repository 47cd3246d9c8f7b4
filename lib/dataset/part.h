/* A thread's share of a dataset, filled and emptied again and again so that it stays in cache. */
#ifndef FM_DATASET_PART_H
#define FM_DATASET_PART_H

#include "dataset/dataset.h"

/* Where a part's images and classes are in the whole. */
typedef struct fm_part_links {
    FM_VECTOR(uint32_t) image_of, class_of;
} fm_part_links;

/* Empty when zeroed. */
typedef struct fm_part {
    fm_dataset rows;
    fm_part_links links;
} fm_part;

/* As fm_dataset_append(), always to the same dataset, and then empties the part of all but its
 * images and classes. Each of those is carried over once, as it is at its first drain. */
fm_status fm_part_drain(fm_part *part, fm_dataset *dataset, fm_error *err);
void fm_part_release(fm_part *part);

#endif
