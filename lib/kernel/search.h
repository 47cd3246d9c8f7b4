/* Searching a packed tree of rectangles, 32 at a time. */
#ifndef FM_KERNEL_SEARCH_H
#define FM_KERNEL_SEARCH_H

#include "kernel/kernel.h"

enum { FM_NODE_WIDTH = 32 };

/* Scanning this many leaves is quicker than sorting their items and descending to them. */
enum { FM_MOST_FLAT_LEAVES = 12 };

/* With more items, what is kept for each outgrows the cache, and is best sent for early. */
enum { FM_MOST_CACHED_ITEMS = 1 << 17 };

/* Two rectangles meet if each one's low sides are at most the other's high sides. That also holds
 * a meaning for a probe whose sides have crossed: it meets what spans the gap. Rounding to float
 * keeps the order of doubles, so it never loses a meeting. */
typedef struct fm_bounds {
    float left, top, right, bottom;
    uint32_t kind;
} fm_bounds;

/* Unused places hold NaN, which meets nothing. */
typedef struct fm_node {
    float left[FM_NODE_WIDTH], top[FM_NODE_WIDTH], right[FM_NODE_WIDTH], bottom[FM_NODE_WIDTH];
    uint32_t kind[FM_NODE_WIDTH];
    uint32_t child[FM_NODE_WIDTH]; /* A node, or in a leaf the item. */
} fm_node;

/* The leaves come first and the root last; up to FM_MOST_FLAT_LEAVES stand without one. */
typedef struct fm_search_tree {
    const fm_node *nodes;
    uint32_t items, leaves, count;
    uint32_t kind_mask; /* All ones if kinds must be equal to meet, 0 if not. */
} fm_search_tree;

typedef struct fm_meeting {
    uint32_t probe, item;
} fm_meeting;

/* The most meetings that a search of so many items lists beyond those it was asked for. */
static inline size_t fm_search_overrun(size_t items)
{
    return items <= FM_MOST_FLAT_LEAVES * FM_NODE_WIDTH ? items * FM_NODE_WIDTH : items;
}

typedef struct fm_search_kernels {
    /* Lists the meetings of probes from `*next` on, and moves it past them. It stops once there are
     * `enough`, so `meetings` needs room for that many and for fm_search_overrun(). */
    size_t (*search)(const fm_search_tree *tree, const fm_bounds *probes, size_t count,
                     size_t *next, size_t enough, fm_meeting *meetings);
} fm_search_kernels;

FM_KERNEL_DECLARE(search);

#endif
