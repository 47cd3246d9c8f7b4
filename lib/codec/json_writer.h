/* Writes JSON to a buffer: `fm_json_writer json = {.out = &buffer};`.
 *
 * Each call takes the member's key, or NULL in an array and at the top. Failures stick in the
 * buffer. The writer never looks back, so the buffer may be flushed and emptied between calls. */
#ifndef FM_CODEC_JSON_WRITER_H
#define FM_CODEC_JSON_WRITER_H

#include "base/buffer.h"

typedef enum fm_json_layout {
    FM_JSON_LINES, /* A member to a line, indented. */
    FM_JSON_INLINE /* On one line, with all that it holds. */
} fm_json_layout;

typedef struct fm_json_writer {
    fm_buffer *out;
    unsigned depth;        /* Containers that are open; at most 64. */
    unsigned inline_depth; /* How many of the innermost are on one line. */
    uint64_t arrays;       /* A bit for each container, the innermost lowest. */
    bool has_members;      /* Of the innermost. */
} fm_json_writer;

void fm_json_write_object(fm_json_writer *json, const char *key, fm_json_layout layout);
void fm_json_write_array(fm_json_writer *json, const char *key, fm_json_layout layout);

/* Closes the innermost object or array. A newline follows the outermost. */
void fm_json_write_end(fm_json_writer *json);

/* NaN and the infinities become null. */
void fm_json_write_number(fm_json_writer *json, const char *key, double value);
void fm_json_write_integer(fm_json_writer *json, const char *key, int64_t value);
void fm_json_write_count(fm_json_writer *json, const char *key, uint64_t value);
void fm_json_write_bool(fm_json_writer *json, const char *key, bool value);
void fm_json_write_null(fm_json_writer *json, const char *key);

/* Bytes that are not UTF-8 become U+FFFD. NULL text becomes null. */
void fm_json_write_text(fm_json_writer *json, const char *key, const char *text);
void fm_json_write_span(fm_json_writer *json, const char *key, fm_span text);

/* An array on one line. */
void fm_json_write_numbers(fm_json_writer *json, const char *key, const double *values,
                           size_t count);

/* [low, high], or null if both ends are NaN. */
void fm_json_write_interval(fm_json_writer *json, const char *key, fm_interval interval);

#endif
