/* The elements of an array of any fm_type. */
#ifndef FM_BASE_ELEMENT_H
#define FM_BASE_ELEMENT_H

#include <fruitmetrics/core.h>

/* In bytes; 0 for a value that is no type. */
size_t fm_type_size(fm_type type);

static inline bool fm_type_is_float(fm_type type)
{
    return type == FM_FLOAT64 || type == FM_FLOAT32 || type == FM_FLOAT16;
}

/* Element `index`; exact but for integers past 2^53. True is 1. */
double fm_element(fm_type type, const void *elements, size_t index);

#endif
