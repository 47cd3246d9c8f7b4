/* A hash table from 64-bit keys to indices, empty when zeroed. */
#ifndef FM_BASE_MAP_H
#define FM_BASE_MAP_H

#include <fruitmetrics/core.h>

#include "base/random.h"

typedef struct fm_map_slot {
    uint64_t key;
    uint32_t value; /* FM_NONE in a free slot. */
} fm_map_slot;

typedef struct fm_map {
    fm_map_slot *slots;
    size_t count, capacity;
} fm_map;

/* The slot that holds the key, or the free one where it belongs. The map must have slots. */
static inline fm_map_slot *fm_map_probe(const fm_map *map, uint64_t key)
{
    const size_t mask = map->capacity - 1;
    size_t i = (size_t)fm_mix(key) & mask;
    while (map->slots[i].value != FM_NONE && map->slots[i].key != key)
        i = (i + 1) & mask;
    return &map->slots[i];
}

/* FM_NONE if the key is absent. */
static inline uint32_t fm_map_get(const fm_map *map, uint64_t key)
{
    return map->count ? fm_map_probe(map, key)->value : FM_NONE;
}

/* Makes room for `total` keys, so that putting them cannot fail. */
bool fm_map_reserve(fm_map *map, size_t total);

/* Adds or replaces; false if memory is short. `value` may not be FM_NONE. */
bool fm_map_put(fm_map *map, uint64_t key, uint32_t value);

/* Removes the keys whose value is `bound` or more. Allocates nothing. */
void fm_map_keep_below(fm_map *map, size_t bound);

void fm_map_release(fm_map *map);

#endif
