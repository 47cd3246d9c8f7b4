/* The controls of the stand-in driver, a libcuda.so.1 that runs the kernels' source on the CPU. It
 * aborts on what the real driver would not forgive, such as a call outside a context. */
#ifndef FM_TESTS_STANDIN_H
#define FM_TESTS_STANDIN_H

#include <stddef.h>

enum { STANDIN_DEVICES = 2 };

typedef struct standin_controls {
    /* Set by a test. */
    size_t memory;      /* Of the device, in bytes. */
    long failing_call;  /* The value of `calls` at which a call fails; 0 for none. */
    unsigned failure;   /* What that call returns. */
    size_t last_blocks; /* Run only so many blocks at the end of each grid; 0 for all. */

    /* Read by a test. */
    long calls, launches, copies, allocations;
    long live_allocations, live_modules, retained_contexts, pushed_contexts;
    void *stream; /* Of the last launch. */
} standin_controls;

#endif
