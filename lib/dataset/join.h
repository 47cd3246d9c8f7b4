/* Joining predictions to truth: which image is which, which class is which, and in what units. */
#ifndef FM_DATASET_JOIN_H
#define FM_DATASET_JOIN_H

#include "dataset/dataset.h"

/* All zero for the defaults. */
typedef struct fm_join_options {
    const char *classes;   /* Names or ids to keep, with commas between. */
    const char *class_map; /* "from=to,...": renames predicted classes; an empty `to` drops one. */
    bool has_class_offset;
    int64_t class_offset; /* Added to predicted class ids. */
    bool single_class;
    bool skip_unknown_images; /* Drop predictions for images that truth lacks, with a note. */
    /* One batch of a stream of arrays: ids mean the same on both sides, a predicted class may be
     * one that the batch's truth lacks, and nothing is inferred from so few objects. */
    bool same_ids;
} fm_join_options;

/* Multiplies x and y. */
typedef struct fm_scale {
    double x, y;
} fm_scale;

typedef struct fm_joined_image {
    uint32_t predicted;     /* The predictions' image, or FM_NONE. */
    uint32_t width, height; /* From either side; 0 if neither knows. */
    fm_scale truth_scale, predicted_scale;
    bool in_pixels; /* False if both sides stay normalised, for want of a size. */
} fm_joined_image;

typedef struct fm_join {
    fm_joined_image *images; /* One for each image of the truth. */
    size_t joined_images;    /* How many of them have a `predicted`. */

    /* The classes under evaluation, as the classes of an otherwise empty dataset: the truth's that
     * are kept, with their ids and names, then those that only the predictions have. */
    fm_dataset classes;
    uint32_t *truth_class;     /* From the truth's class index; FM_NONE if it is left out. */
    uint32_t *predicted_class; /* Likewise for the predictions'. */
} fm_join;

/* Both datasets must be sealed. Notes what it assumed, and refuses what is ambiguous. Release the
 * join after a failure too. */
fm_status fm_join_make(fm_context *context, const fm_dataset *truth, const fm_dataset *predicted,
                       const fm_join_options *options, fm_join *join, fm_error *err);
void fm_join_release(fm_join *join);

static inline fm_box fm_box_scaled(fm_box box, fm_scale scale)
{
    return (fm_box){box.x * scale.x, box.y * scale.y, box.w * scale.x, box.h * scale.y};
}

#endif
