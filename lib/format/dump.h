/* Detectors' JSON dumps differ in their key names and box layouts, and little else. A dialect says
 * what each key means, and one reader reads them all.
 *
 * A dump is made of frames, each the detections of one image. It holds one frame, whose image is
 * the file's stem; or a list of frames that name their images; or an object from image names to
 * frames.
 */
#ifndef FM_FORMAT_DUMP_H
#define FM_FORMAT_DUMP_H

#include <fruitmetrics/boxes.h>

#include "format/coco.h"

typedef enum fm_dump_role {
    /* In a detection. The first four are the numbers of its box, in the dialect's layout; with the
     * next four they are the corners of an oriented one. */
    FM_ROLE_BOX_1,
    FM_ROLE_BOX_2,
    FM_ROLE_BOX_3,
    FM_ROLE_BOX_4,
    FM_ROLE_X3,
    FM_ROLE_Y3,
    FM_ROLE_X4,
    FM_ROLE_Y4,
    FM_ROLE_RADIUS, /* The first two numbers are a circle's centre. */
    FM_ROLE_SCORE,
    FM_ROLE_CLASS_ID,
    FM_ROLE_CLASS_NAME,
    FM_ROLE_TRACK,
    FM_ROLE_GROUP,   /* An object whose members belong to the one around it. */
    FM_ROLE_OUTLINE, /* {x: [], y: []}, [{x, y}] or {exterior: [[x, y]]}. */
    FM_ROLE_KIND,    /* "rectangle", "polygon" or "point": how to take the outline. */
    FM_ROLE_TAGS,    /* [{name, value}] */
    FM_ROLE_ATTRIBUTE,

    /* In a frame. */
    FM_ROLE_IMAGE,        /* Its name or id, or a group. */
    FM_ROLE_WINDOWS_PATH, /* Its path, whose backslashes are not escaped. */
    FM_ROLE_WIDTH,
    FM_ROLE_HEIGHT,
    FM_ROLE_DETECTIONS,
    FM_ROLE_ALL_BOXES, /* Parallel lists, in place of detections. */
    FM_ROLE_ALL_SCORES,
    FM_ROLE_ALL_CLASSES,
    FM_ROLE_ALL_MASKS,

    FM_ROLE_NONE
} fm_dump_role;

enum { FM_DIALECT_KEYS = 20, FM_DUMP_NUMBERS = FM_ROLE_SCORE + 1 };

typedef struct fm_dump_key {
    const char *name;
    fm_dump_role role;
} fm_dump_key;

typedef struct fm_dialect {
    fm_dump_key frame[FM_DIALECT_KEYS]; /* None if a frame is a bare list of detections. */
    fm_dump_key detection[FM_DIALECT_KEYS];
    fm_box_layout layout;
    bool normalized;
    uint32_t traits;
} fm_dialect;

/* A thread's memory, kept from file to file. */
typedef struct fm_dump {
    fm_json json;
    const fm_dialect *dialect;
    const char *frame_names[FM_DIALECT_KEYS], *detection_names[FM_DIALECT_KEYS];
    fm_input *input;
    fm_dataset *dataset;
    fm_buffer image, label, text;
    fm_json_numbers xs, ys;
    fm_coco_shape_room room;
} fm_dump;

static inline fm_dump_role fm_role_of(const fm_dump_key *keys, fm_json_member member)
{
    return member.key == FM_JSON_OTHER ? FM_ROLE_NONE : keys[member.key].role;
}

static inline uint32_t fm_dump_class(fm_dataset *dataset, fm_coco_id id, fm_span name)
{
    return id.kind == FM_COCO_NUMBER ? fm_json_class(dataset, id.number, name)
                                     : fm_dataset_class_with_name(dataset, name);
}

/* For a format whose scratch is an fm_dump. */
fm_status fm_dump_read(const fm_dialect *dialect, fm_input *input, fm_dataset *dataset,
                       fm_error *err);
void fm_dump_release(void *scratch);

/* ---- These push objects whose image is set later. */

void fm_dump_read_detections(fm_dump *dump);

/* The offsets of a frame's parallel lists, 0 for one that it lacks. */
typedef struct fm_dump_lists {
    uint64_t boxes, scores, classes, masks;
} fm_dump_lists;

void fm_dump_read_lists(fm_dump *dump, fm_dump_lists lists);

#endif
