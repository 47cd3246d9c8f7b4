/* Passes over a JSON string, array or object by looking at its quotes and brackets alone. */
#ifndef FM_KERNEL_SKIP_H
#define FM_KERNEL_SKIP_H

#include "kernel/kernel.h"

enum { FM_SKIP_BLOCK = 64 };

/* Zeroed at the value's first byte, and carried from one piece of it to the next. */
typedef struct fm_skip {
    size_t depth, deepest;
    bool in_string;
    bool escaped; /* The next piece begins with the byte after a backslash. */
} fm_skip;

typedef struct fm_skip_kernels {
    /* Returns the end of the value, or NULL if it goes on. FM_SKIP_BLOCK zeros follow the bytes. */
    const char *(*value)(const char *bytes, size_t length, fm_skip *skip);
} fm_skip_kernels;

FM_KERNEL_DECLARE(skip);

#endif
