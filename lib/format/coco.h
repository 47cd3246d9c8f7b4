/* The parts of the COCO reader. Annotations and results are one kind of record. */
#ifndef FM_FORMAT_COCO_H
#define FM_FORMAT_COCO_H

#include "format/coco_ids.h"
#include "format/json_common.h"
#include "format/json_shapes.h"

typedef FM_VECTOR(int64_t) fm_coco_numbers;

/* Reads the list that comes next. If it is the "annotations" of a dataset, `ids` gets theirs; for
 * results it is NULL. */
void fm_coco_read_records(const fm_input *input, fm_json *json, fm_dataset *dataset,
                          fm_coco_numbers *ids);

/* Records may all lack a category, and are then of one class; refuses them if only some do. */
fm_status fm_coco_check_unclassed(const fm_input *input, fm_dataset *dataset, fm_error *err);

/* Reads a file that is an object of images, categories and annotations. */
void fm_coco_read_dataset(const fm_input *input, fm_json *json, fm_dataset *dataset);

/* Empty when zeroed. */
typedef struct fm_coco_shape_room {
    fm_json_numbers numbers;
    FM_VECTOR(uint32_t) runs;
    fm_buffer packed;
    fm_mask mask;
} fm_coco_shape_room;

/* Reads polygons or run lengths as the shapes of the object about to be pushed. */
void fm_coco_read_segmentation(fm_json *json, fm_dataset *dataset, fm_coco_shape_room *room);
void fm_coco_shape_room_release(fm_coco_shape_room *room);

#endif
