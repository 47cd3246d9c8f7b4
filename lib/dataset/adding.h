/* The steps of fm_dataset_add(), and what they share. */
#ifndef FM_DATASET_ADDING_H
#define FM_DATASET_ADDING_H

#include "base/view.h"
#include "dataset/dataset.h"

/* The new objects are written past the dataset's count, which rises only when all is well. */
typedef struct fm_adding {
    const fm_context *context;
    fm_dataset *dataset;
    fm_arrays arrays;
    fm_error *err;

    size_t first_image; /* The first that this call added. */
    uint32_t *listed;   /* The dataset's index of each listed image. */
} fm_adding;

fm_status fm_add_listed_images(fm_adding *adding);
fm_status fm_add_columns(fm_adding *adding);
fm_status fm_add_details(const fm_adding *adding);

/* Gives the listed images the names, groups and sizes that they lack. It cannot fail. */
void fm_add_image_facts(const fm_adding *adding);

/* The index of an image that `images` names, or the class of objects that have none. */
fm_status fm_add_image_with_id(const fm_adding *adding, int64_t id, uint32_t *image);
fm_status fm_add_default_class(const fm_adding *adding, uint32_t *class_index);

#endif
