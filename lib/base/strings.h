/* Keeps each distinct string once, and numbers them in the order they came. Empty when zeroed. */
#ifndef FM_BASE_STRINGS_H
#define FM_BASE_STRINGS_H

#include "base/map.h"
#include "base/memory.h"
#include "base/span.h"

/* The number of the empty string, in every table; the others count from 1. */
#define FM_NO_TEXT 0

typedef struct fm_strings {
    FM_VECTOR(char) bytes;
    FM_VECTOR(size_t) ends; /* Just past the NUL of each string. */
    fm_map by_hash;
} fm_strings;

/* Adds a text to a hash. For tables in memory: the value depends on the byte order. */
uint64_t fm_hash_text(uint64_t hash, fm_span text);

/* The string's number, new or old; FM_NONE if memory is short. Moves the table's text, so `text`
 * may not be a part of it. */
uint32_t fm_strings_add(fm_strings *strings, fm_span text);

/* FM_NONE if the string is absent. */
uint32_t fm_strings_find(const fm_strings *strings, fm_span text);

void fm_strings_release(fm_strings *strings);

/* The text is followed by a NUL. */
static inline fm_span fm_strings_span(const fm_strings *strings, uint32_t number)
{
    if (number == FM_NO_TEXT)
        return (fm_span){"", 0};
    const size_t start = number > 1 ? strings->ends.at[number - 2] : 0;
    return (fm_span){strings->bytes.at + start, strings->ends.at[number - 1] - start - 1};
}

static inline const char *fm_strings_text(const fm_strings *strings, uint32_t number)
{
    return fm_strings_span(strings, number).at;
}

/* One more than the highest number. */
static inline size_t fm_strings_count(const fm_strings *strings)
{
    return strings->ends.count + 1;
}

#endif
