/* Option structs begin with their size, so that a caller built against a shorter one still works.
 */
#ifndef FM_BASE_OPTIONS_H
#define FM_BASE_OPTIONS_H

#include <string.h>

#include "base/memory.h"

/* The body of an `_init` call: gives the caller's `size` bytes the defaults. */
static inline void fm_options_init(void *options, size_t size, const void *defaults, size_t known)
{
    memset(options, 0, size);
    memcpy(options, defaults, fm_min(size, known));
    memcpy(options, &size, sizeof size);
}

/* Lays the caller's options, which may be NULL, over `known` bytes that hold the defaults. */
static inline void fm_options_adopt(void *options, size_t known, const void *given)
{
    if (!given)
        return;
    size_t size;
    memcpy(&size, given, sizeof size);
    memcpy(options, given, fm_min(size, known));
    memcpy(options, &known, sizeof known);
}

#endif
