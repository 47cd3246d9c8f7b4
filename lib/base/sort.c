/* A distribution sort. The span of the keys is cut into about as many bins as there are items,
 * crowded bins are cut again, and one pass of insertion settles what is then nearly in order. */
#include "base/sort.h"

enum { INSERTION_MOST = 16, BIN_BITS_MOST = 12 };

typedef struct key_span {
    uint64_t low, high;
    bool sorted;
} key_span;

static unsigned bit_length(uint64_t value)
{
    return 64 - (unsigned)__builtin_clzll(value | 1);
}

static key_span span_of(const fm_sort_item *items, size_t count)
{
    key_span span = {items[0].key, items[0].key, true};
    for (size_t i = 1; i < count; i++) {
        const uint64_t key = items[i].key;
        span.sorted &= key >= span.high;
        span.low = key < span.low ? key : span.low;
        span.high = key > span.high ? key : span.high;
    }
    return span;
}

/* `to` may be `from`. */
static void insert_all(const fm_sort_item *from, size_t count, fm_sort_item *to)
{
    for (size_t i = 0; i < count; i++) {
        const fm_sort_item item = from[i];
        size_t place = i;
        for (; place > 0 && to[place - 1].key > item.key; place--)
            to[place] = to[place - 1];
        to[place] = item;
    }
}

/* Each level of the recursion takes at least five bits off the span, which bounds its depth. */
static void distribute(fm_sort_item *items, size_t count, key_span span, fm_sort_item *spare)
{
    const unsigned span_bits = bit_length(span.high - span.low);
    const unsigned bin_bits = (unsigned)fm_min(bit_length(count) + 1, BIN_BITS_MOST);
    const unsigned shift = span_bits > bin_bits ? span_bits - bin_bits : 0;
    const size_t bins = (size_t)((span.high - span.low) >> shift) + 1;

    uint32_t next[1 << BIN_BITS_MOST];
    memset(next, 0, bins * sizeof *next);
    for (size_t i = 0; i < count; i++)
        next[(items[i].key - span.low) >> shift]++;

    uint32_t start = 0;
    uint32_t fullest = 0;
    for (size_t bin = 0; bin < bins; bin++) {
        const uint32_t size = next[bin];
        next[bin] = start;
        start += size;
        fullest = size > fullest ? size : fullest;
    }
    for (size_t i = 0; i < count; i++)
        spare[next[(items[i].key - span.low) >> shift]++] = items[i];

    start = 0;
    for (size_t bin = 0; fullest > INSERTION_MOST && bin < bins; start = next[bin++]) {
        const size_t size = next[bin] - start;
        if (size <= INSERTION_MOST)
            continue;
        const key_span inner = span_of(spare + start, size);
        if (!inner.sorted)
            distribute(spare + start, size, inner, items + start);
    }
    insert_all(spare, count, items);
}

bool fm_sort(fm_sort_item *items, size_t count, fm_sort_items *scratch)
{
    if (count <= INSERTION_MOST) {
        insert_all(items, count, items);
        return true;
    }
    const key_span span = span_of(items, count);
    if (span.sorted)
        return true;

    fm_sort_items own = {0};
    fm_sort_items *spare = scratch ? scratch : &own;
    if (count > UINT32_MAX || !FM_RESERVE(*spare, count))
        return false;
    distribute(items, count, span, spare->at);
    fm_free(own.at);
    return true;
}
