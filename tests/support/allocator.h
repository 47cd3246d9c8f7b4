/* The library's allocator as tests link it: it counts, and fails on request. Needs no framework. */
#ifndef FM_TESTS_ALLOCATOR_H
#define FM_TESTS_ALLOCATOR_H

#include <stdbool.h>

/* Makes the nth allocation from now fail, and no other. 0 makes none fail. */
void allocator_fail_at(long n);

/* Whether that allocation has been reached. */
bool allocator_has_failed(void);

/* How many blocks have not been freed. */
long allocator_blocks(void);

/* If set, it is called before each allocation. */
extern void (*allocator_observer)(void);

#endif
