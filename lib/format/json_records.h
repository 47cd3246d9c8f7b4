/* Reads a long JSON list of objects on several threads, with the result of reading it on one. */
#ifndef FM_FORMAT_JSON_RECORDS_H
#define FM_FORMAT_JSON_RECORDS_H

#include "codec/json_pattern.h"
#include "format/format.h"

typedef struct fm_json_records {
    const char *noun; /* What messages call a record. */

    /* Reads one record. `dataset` is the whole or a part of it, and differs from call to call. */
    void (*read)(fm_json *json, fm_dataset *dataset, void *state);

    /* Does the same for rows that a pattern has read, calling fm_json_pass_row() before each. */
    void (*take)(fm_json *json, const fm_json_rows *rows, fm_dataset *dataset, void *state);
    const fm_json_fields *fields;

    /* Says whether the records read since the last call count. Calls come one at a time, in the
     * order of the file. False if memory is short. */
    bool (*settle)(void *state, bool kept);

    void *states; /* An array of fm_json_record_states(). No two threads use one at a time. */
    size_t state_size;
} fm_json_records;

unsigned fm_json_record_states(const fm_input *input);

/* Reads the list that comes next. */
void fm_json_read_records(const fm_input *input, fm_json *json, fm_dataset *dataset,
                          const fm_json_records *records);

#endif
