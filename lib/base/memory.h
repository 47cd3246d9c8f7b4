/* Every allocation of the library goes through here, with its size checked. fm_free() releases. */
#ifndef FM_BASE_MEMORY_H
#define FM_BASE_MEMORY_H

#include <string.h>

#include <fruitmetrics/core.h>

#define FM_LENGTH(array) (sizeof(array) / sizeof((array)[0]))

/* NULL only on failure, even for a count of 0. */
void *fm_alloc(size_t count, size_t size);
void *fm_alloc_zeroed(size_t count, size_t size);

/* Resizes the array that `*pointer` names, or leaves it alone and returns false. */
bool fm_resize(void *pointer, size_t count, size_t size);

/* As fm_resize(), to hold at least `needed` items, growing `*capacity` geometrically. */
bool fm_grow(void *pointer, size_t *capacity, size_t needed, size_t size);

char *fm_copy_text(const char *text);

/* A growing array, empty when zeroed; fm_free() its `at`. The macros take the vector itself,
 * evaluate it more than once, and are false if memory is short. */
#define FM_VECTOR(type)         \
    struct {                    \
        type *at; /* NOLINT */  \
        size_t count, capacity; \
    }

/* Makes room for `total` items in all. */
#define FM_RESERVE(vector, total)    \
    ((total) <= (vector).capacity || \
     fm_grow(&(vector).at, &(vector).capacity, total, sizeof *(vector).at))

#define FM_PUSH(vector, ...)                   \
    (FM_RESERVE(vector, (vector).count + 1) && \
     ((vector).at[(vector).count++] = (__VA_ARGS__), true))

/* Appends `added` items. */
#define FM_EXTEND(vector, items, added)                                                            \
    ((added) == 0 || (FM_RESERVE(vector, (vector).count + (added)) &&                              \
                      (memcpy((vector).at + (vector).count, items, (added) * sizeof *(vector).at), \
                       (vector).count += (added), true)))

static inline size_t fm_min(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline size_t fm_max(size_t a, size_t b)
{
    return a > b ? a : b;
}

/* How many pieces of `piece` items cover `count`. */
static inline size_t fm_pieces(size_t count, size_t piece)
{
    return count / piece + (count % piece != 0);
}

#endif
