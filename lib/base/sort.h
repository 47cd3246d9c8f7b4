/* The library's sort: stable, on 64-bit keys, in time close to linear. */
#ifndef FM_BASE_SORT_H
#define FM_BASE_SORT_H

#include <string.h>

#include "base/memory.h"

typedef struct fm_sort_item {
    uint64_t key;
    uint32_t index, tag; /* Carried along. */
} fm_sort_item;

/* Reused from one sort to the next. Empty when zeroed; fm_free() its `at`. */
typedef FM_VECTOR(fm_sort_item) fm_sort_items;

/* Sorts by rising key; false if memory is short. Sorted input is only read. `scratch` may be NULL.
 */
bool fm_sort(fm_sort_item *items, size_t count, fm_sort_items *scratch);

#define FM_SIGN_BIT (UINT64_C(1) << 63)

static inline uint64_t fm_key_of_integer(int64_t value)
{
    return (uint64_t)value ^ FM_SIGN_BIT;
}

/* A key that rises with the value. Both zeros have one key. */
static inline uint64_t fm_key_rising(double value)
{
    uint64_t bits;
    value += 0.0;
    memcpy(&bits, &value, sizeof bits);
    return bits ^ ((0 - (bits >> 63)) | FM_SIGN_BIT);
}

static inline uint64_t fm_key_falling(double value)
{
    return ~fm_key_rising(value);
}

static inline double fm_value_of_rising_key(uint64_t key)
{
    const uint64_t bits = key & FM_SIGN_BIT ? key ^ FM_SIGN_BIT : ~key;
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline double fm_value_of_falling_key(uint64_t key)
{
    return fm_value_of_rising_key(~key);
}

#endif
