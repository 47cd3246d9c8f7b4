/* Evaluation options as bytes, which is how they are copied, compared and stored. */
#ifndef FM_EVAL_OPTIONS_H
#define FM_EVAL_OPTIONS_H

#include <fruitmetrics/eval.h>

#include "base/memory.h"
#include "eval/wire.h"

/* Options that own their text and arrays. */
typedef struct fm_owned_options {
    fm_eval_options options;
    FM_VECTOR(void *) blocks;
} fm_owned_options;

void fm_eval_options_write(const fm_eval_options *options, fm_buffer *bytes);

/* False if memory is short; the reader says if the bytes are damaged. Release them in any case. */
bool fm_eval_options_read(fm_wire_reader *reader, fm_owned_options *owned);
void fm_owned_options_release(fm_owned_options *owned);

/* Refuses two sets of options that differ, naming the first field that does. */
fm_status fm_eval_options_compare(const fm_eval_options *a, const fm_eval_options *b,
                                  fm_error *err);

/* Refuses values that are out of range or contradict each other. */
fm_status fm_eval_options_check(const fm_eval_options *options, fm_error *err);

#endif
