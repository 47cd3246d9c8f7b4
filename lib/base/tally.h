/* Counts oddities of the input, to leave one note for each kind with its count and first place. */
#ifndef FM_BASE_TALLY_H
#define FM_BASE_TALLY_H

#include "base/context.h"
#include "base/memory.h"

/* A static constant, told apart by its address. The note reads
 * "<what>: <count>, first at <place>; <outcome>". */
typedef struct fm_oddity {
    const char *code;    /* "zero-size" */
    const char *what;    /* "boxes without width or height" */
    const char *outcome; /* "they match nothing" */
} fm_oddity;

typedef struct fm_tally_entry {
    const fm_oddity *oddity;
    size_t count;
    char *first;
} fm_tally_entry;

/* Empty when zeroed. A failure to allocate sticks until fm_tally_report(). */
typedef struct fm_tally {
    FM_VECTOR(fm_tally_entry) entries;
    bool failed;
} fm_tally;

void fm_tally_add(fm_tally *tally, const fm_oddity *oddity, fm_place place, size_t count);
size_t fm_tally_count(const fm_tally *tally, const fm_oddity *oddity);

/* Adds the tally of a later part of the input. */
void fm_tally_merge(fm_tally *tally, const fm_tally *later);

/* Leaves the notes, each after "<source>: " unless that is empty or NULL. */
fm_status fm_tally_report(const fm_tally *tally, fm_context *context, const char *source,
                          fm_error *err);
void fm_tally_release(fm_tally *tally);

#endif
