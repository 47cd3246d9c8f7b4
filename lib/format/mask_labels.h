/* The pixels of a mask file, as patches whose values are labels. */
#ifndef FM_FORMAT_MASK_LABELS_H
#define FM_FORMAT_MASK_LABELS_H

#include "format/format.h"
#include "geometry/grid.h"

/* A label is a whole number from 1, or this bit with 16 bits each of red, green and blue. */
#define FM_LABEL_COLOR (UINT64_C(1) << 48)

/* A map of labels, or one mask of a stack. */
typedef struct fm_label_layer {
    uint32_t width, height;
    fm_patches patches; /* Without the background and what is void. */
    bool had_void;
    bool stacked; /* Every label is `index` + 1. */
    size_t index;
} fm_label_layer;

typedef fm_status fm_layer_fn(void *user, fm_label_layer *layer, fm_error *err);

/* Hands over each layer of a PNG, .npy or .npz; an empty stack has one, without patches. */
fm_status fm_mask_file_layers(const fm_input *input, fm_layer_fn *take, void *user, fm_error *err);

#endif
