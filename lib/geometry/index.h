/* A spatial index: an R-tree packed by sort-tile-recursive (Leutenegger, Lopez and Edgington,
 * 1997). Unlike a grid, it needs no cell size, so boxes of any mix of sizes stay cheap to search.
 */
#ifndef FM_GEOMETRY_INDEX_H
#define FM_GEOMETRY_INDEX_H

#include "base/sort.h"
#include "kernel/search.h"

/* Empty when zeroed, and reused from one build to the next. */
typedef struct fm_index {
    fm_search_tree tree; /* For fm_search_kernels. */
    FM_VECTOR(fm_node) nodes;
    fm_sort_items order, sort_scratch;
} fm_index;

/* False if memory is short. */
bool fm_index_build(fm_index *index, const fm_bounds *items, size_t count, bool by_kind);
void fm_index_release(fm_index *index);

#endif
