/* What the JSON formats share. */
#ifndef FM_FORMAT_JSON_COMMON_H
#define FM_FORMAT_JSON_COMMON_H

#include "codec/json.h"
#include "format/format.h"

/* ---- Recognising. A sample may be cut short anywhere, so it is searched and not parsed. */

/* Whether it begins with this bracket. */
bool fm_sample_opens_with(const fm_file_sample *sample, char bracket);

/* The first byte of the value of the first member with this name, at any depth; 0 if none. */
char fm_sample_member(const fm_file_sample *sample, const char *name);

/* Makes text outlast the reader's next call, by copying it to `room`. */
fm_span fm_json_hold_text(fm_json *json, fm_buffer *room, fm_span text);

/* ---- Reading. Each of these takes the next value, and takes null for an empty one. */

/* Replaces the buffer's contents with a scalar's text, and returns them. */
fm_span fm_json_copy_text(fm_json *json, fm_buffer *text);

/* NaN for null. */
FM_INLINE double fm_json_finite_or_nan(fm_json *json)
{
    return *json->at == 'n' && fm_json_null(json) ? NAN : fm_json_finite(json);
}

FM_INLINE bool fm_json_flag(fm_json *json)
{
    return !(*json->at == 'n' && fm_json_null(json)) && fm_json_integer(json) != 0;
}

/* An image's width or height; 0 if it is unknown. */
uint32_t fm_json_side(fm_json *json);

/* A scalar's text; anything else is skipped, and has none. */
fm_span fm_json_text_or_skip(fm_json *json);

/* ---- Attributes of the object about to be pushed. Empty ones are left out. */

void fm_json_push_attribute(fm_json *json, fm_dataset *dataset, fm_span name, fm_span value);

/* Takes the next value as fm_json_text_or_skip() does, and returns its text. */
fm_span fm_json_keep_attribute(fm_json *json, fm_dataset *dataset, fm_span name);

/* Takes them back. */
void fm_json_drop_attributes(fm_dataset *dataset);

/* ---- Images, in files that may name one only after its objects */

/* Adds an image by its file name, and refuses one that is there already. */
uint32_t fm_json_new_image(fm_json *json, fm_dataset *dataset, fm_span name);

/* Moves the objects from `first` on to an image. */
void fm_json_give_image(fm_json *json, fm_dataset *dataset, size_t first, uint32_t image);

/* ---- Classes */

/* The class with this id, which takes the name if it has none yet. FM_NONE if memory is short. */
uint32_t fm_json_class(fm_dataset *dataset, int64_t id, fm_span name);

#endif
