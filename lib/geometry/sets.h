/* Disjoint sets of numbers, by union-find with path halving. Each number starts as its own parent.
 * The lowest of a set is its root, so a parent never comes after its child. */
#ifndef FM_GEOMETRY_SETS_H
#define FM_GEOMETRY_SETS_H

#include <stdint.h>

static inline uint32_t fm_sets_root(uint32_t *parent, uint32_t member)
{
    while (parent[member] != member)
        member = parent[member] = parent[parent[member]];
    return member;
}

static inline void fm_sets_unite(uint32_t *parent, uint32_t a, uint32_t b)
{
    a = fm_sets_root(parent, a);
    b = fm_sets_root(parent, b);
    parent[a < b ? b : a] = a < b ? a : b;
}

#endif
