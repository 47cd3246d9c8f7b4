/* Compiles base/memory.c over counting calls. The linker then has no need of the library's copy. */
#include "support/allocator.h"

#include <stdatomic.h>
#include <stdlib.h>

void (*allocator_observer)(void);

static atomic_long turns_left, blocks;

/* Relaxed, lest ThreadSanitizer take every allocation for a meeting of the threads. */
static long add(atomic_long *counter, long amount)
{
    return atomic_fetch_add_explicit(counter, amount, memory_order_relaxed) + amount;
}

void allocator_fail_at(long n)
{
    turns_left = n;
}

bool allocator_has_failed(void)
{
    return turns_left <= 0;
}

long allocator_blocks(void)
{
    return blocks;
}

static bool granted(void)
{
    if (allocator_observer)
        allocator_observer();
    return add(&turns_left, -1) != 0;
}

static void *counted(void *block)
{
    add(&blocks, block != NULL);
    return block;
}

static void release(void *block)
{
    add(&blocks, -(block != NULL));
    free(block);
}

#define malloc(size) (granted() ? counted(malloc(size)) : NULL)
#define calloc(count, size) (granted() ? counted(calloc(count, size)) : NULL)
#define realloc(block, size) (!(block) ? malloc(size) : granted() ? realloc(block, size) : NULL)
#define free(block) release(block)

#include "base/memory.c" /* NOLINT(bugprone-suspicious-include) */
