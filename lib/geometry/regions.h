/* Splitting many rectangles into small regions that can be matched on their own. */
#ifndef FM_GEOMETRY_REGIONS_H
#define FM_GEOMETRY_REGIONS_H

#include "kernel/search.h"

/* Gives each of `count` rectangles, at least one, a region, so that any two that meet share theirs.
 * Their kinds are not read. Returns the number of regions, some of which may be empty, or 0 if
 * memory is short. Rectangles that are crowded or unbounded end in one large region. */
size_t fm_regions_find(const fm_bounds *items, size_t count, uint32_t *region_of);

#endif
