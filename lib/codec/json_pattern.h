/* The fast way through a list of like records. A program writes every record with the same keys,
 * order and spacing, so one that the pull reader has read serves as the pattern for those after it,
 * and kernel/pattern.h reads them into rows. A record that does not fit is left to the pull reader.
 */
#ifndef FM_CODEC_JSON_PATTERN_H
#define FM_CODEC_JSON_PATTERN_H

#include "codec/json.h"

/* What a member must be for its record to serve as a pattern. */
typedef enum fm_json_field {
    FM_FIELD_ABSENT,  /* It may not be there. */
    FM_FIELD_OFF,     /* 0, false, null or empty, and then the same in every record. */
    FM_FIELD_UNUSED,  /* Anything. */
    FM_FIELD_ID,      /* An integer or a string. */
    FM_FIELD_TEXT,    /* A string. */
    FM_FIELD_NUMBERS, /* A number, or a list of them in cells that follow one another. */
} fm_json_field;

enum { FM_JSON_MOST_FIELDS = 24, FM_JSON_NO_CELL = FM_PATTERN_STEPS };

typedef struct fm_json_fields {
    const char *const *names;
    fm_json_field by_key[FM_JSON_MOST_FIELDS], others;
    int required; /* A key that it must have. */
} fm_json_fields;

typedef struct fm_json_rows {
    fm_pattern pattern;
    size_t cell_of[FM_JSON_MOST_FIELDS]; /* By key: its first cell, or FM_JSON_NO_CELL. */
    const char *text;
    size_t count;
    fm_pattern_row at[FM_PATTERN_ROWS];
} fm_json_rows;

/* Makes the pattern of the record that has just been read, from `previous_end`, where the one
 * before it ended. If that cannot be done, the pattern has no steps. */
void fm_json_learn_pattern(fm_json *json, uint64_t previous_end, const fm_json_fields *fields,
                           fm_json_rows *rows);

/* From the end of a record, fills the rows with those that follow, up to the first that ends after
 * `stop`. The reader stays where it is. */
void fm_json_match_pattern(const fm_json *json, uint64_t stop, fm_json_rows *rows);

/* Moves the reader past a row, so that messages have its place. False after a failure. */
static inline bool fm_json_pass_row(fm_json *json, const fm_pattern_row *row)
{
    if (json->status != FM_OK)
        return false;
    json->at = row->end;
    json->record++;
    return true;
}

static inline bool fm_json_cell_is_text(const fm_json_rows *rows, size_t cell)
{
    return rows->pattern.steps[cell].kind == FM_STEP_TEXT;
}

static inline fm_span fm_json_cell_text(const fm_json_rows *rows, fm_cell cell)
{
    return (fm_span){rows->text + cell.text.start, cell.text.length};
}

#endif
