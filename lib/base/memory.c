#include "base/memory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { HUGE_PAGE_BYTES = 2 << 20, FIRST_CAPACITY = 16 };

/* Page faults are a quarter of the time of a large evaluation unless the pages are huge. The advice
 * covers whole pages, so that it does not split the mapping and realloc can still move it whole. */
static void *advise_huge_pages(void *memory, size_t bytes)
{
#ifdef MADV_HUGEPAGE
    if (memory && bytes >= HUGE_PAGE_BYTES) {
        const size_t lead = (uintptr_t)memory % (size_t)sysconf(_SC_PAGESIZE);
        madvise((char *)memory - lead, lead + bytes, MADV_HUGEPAGE);
    }
#else
    (void)bytes;
#endif
    return memory;
}

/* At least 1, so that NULL always means failure; 0 if the product is too large. */
static size_t bytes_of(size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX)
        return 0;
    return fm_max(bytes, 1);
}

void *fm_alloc(size_t count, size_t size)
{
    const size_t bytes = bytes_of(count, size);
    return bytes ? advise_huge_pages(malloc(bytes), bytes) : NULL;
}

void *fm_alloc_zeroed(size_t count, size_t size)
{
    const size_t bytes = bytes_of(count, size);
    return bytes ? advise_huge_pages(calloc(1, bytes), bytes) : NULL;
}

bool fm_resize(void *pointer, size_t count, size_t size)
{
    void *memory;
    memcpy(&memory, pointer, sizeof memory);

    const size_t bytes = bytes_of(count, size);
    memory = bytes ? advise_huge_pages(realloc(memory, bytes), bytes) : NULL;
    if (memory)
        memcpy(pointer, &memory, sizeof memory);
    return memory != NULL;
}

bool fm_grow(void *pointer, size_t *capacity, size_t needed, size_t size)
{
    const size_t grown = fm_max(needed, fm_max(*capacity * 2, FIRST_CAPACITY));
    if (!fm_resize(pointer, grown, size))
        return false;
    *capacity = grown;
    return true;
}

char *fm_copy_text(const char *text)
{
    const size_t size = strlen(text) + 1;
    char *copy = fm_alloc(size, 1);
    return copy ? memcpy(copy, text, size) : NULL;
}

void fm_free(void *memory)
{
    free(memory);
}
