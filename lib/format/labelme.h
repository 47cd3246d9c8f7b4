/* A Labelme file is read into marks, its "shapes", which are then made into objects: several marks
 * may be one object. */
#ifndef FM_FORMAT_LABELME_H
#define FM_FORMAT_LABELME_H

#include "format/json_common.h"
#include "format/json_shapes.h"

typedef enum fm_labelme_mark_kind {
    FM_LABELME_POLYGON,
    FM_LABELME_RECTANGLE,
    FM_LABELME_CIRCLE,
    FM_LABELME_MASK,
    FM_LABELME_POINT,
    FM_LABELME_LINE /* Or anything else that is drawn, but is no fruit. */
} fm_labelme_mark_kind;

/* Text is held as numbers of the file's `strings`. */
typedef struct fm_labelme_mark {
    fm_labelme_mark_kind kind;
    uint32_t label, group;
    uint32_t next_in_group; /* 0 at the last. */
    bool follows;           /* It is a later part of another mark's object. */
    bool difficult;
    double score;
    size_t first_number, points;
    size_t first_attribute, attributes;
    uint64_t offset, mask_offset; /* In the source. The second is 0 if there is no mask. */
} fm_labelme_mark;

/* A thread's memory, kept from file to file. */
typedef struct fm_labelme {
    fm_json json;
    fm_strings strings;
    FM_VECTOR(fm_labelme_mark) marks;
    fm_json_numbers numbers;
    FM_VECTOR(fm_attribute) attributes;
    fm_buffer image_path, picture;
    fm_mask mask;
} fm_labelme;

/* Reads the base64 string at an offset, and returns its bytes. */
fm_source fm_labelme_picture(fm_labelme *file, uint64_t offset);

void fm_labelme_make_objects(fm_labelme *file, bool use_groups, fm_dataset *dataset,
                             uint32_t image);

#endif
