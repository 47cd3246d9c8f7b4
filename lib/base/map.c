#include "base/map.h"

#include <string.h>

#include "base/memory.h"

enum { FIRST_CAPACITY = 16 };

bool fm_map_reserve(fm_map *map, size_t total)
{
    if (total <= map->capacity / 2)
        return true;

    fm_map grown = {.count = map->count, .capacity = fm_max(map->capacity, FIRST_CAPACITY)};
    while (total > grown.capacity / 2)
        grown.capacity *= 2;
    grown.slots = fm_alloc(grown.capacity, sizeof *grown.slots);
    if (!grown.slots)
        return false;
    memset(grown.slots, 0xff, grown.capacity * sizeof *grown.slots);

    for (size_t i = 0; i < map->capacity; i++) {
        if (map->slots[i].value != FM_NONE)
            *fm_map_probe(&grown, map->slots[i].key) = map->slots[i];
    }
    fm_free(map->slots);
    *map = grown;
    return true;
}

bool fm_map_put(fm_map *map, uint64_t key, uint32_t value)
{
    if (!fm_map_reserve(map, map->count + 1))
        return false;
    fm_map_slot *slot = fm_map_probe(map, key);
    map->count += slot->value == FM_NONE;
    *slot = (fm_map_slot){key, value};
    return true;
}

void fm_map_keep_below(fm_map *map, size_t bound)
{
    /* From a free slot on, every key is lifted and, if it stays, put back as early as it can go. */
    size_t start = 0;
    while (start < map->capacity && map->slots[start].value != FM_NONE)
        start++;
    for (size_t i = 0; i < map->capacity; i++) {
        fm_map_slot *slot = &map->slots[(start + i) & (map->capacity - 1)];
        const fm_map_slot lifted = *slot;
        slot->value = FM_NONE;
        if (lifted.value != FM_NONE && lifted.value < bound)
            *fm_map_probe(map, lifted.key) = lifted;
        else if (lifted.value != FM_NONE)
            map->count--;
    }
}

void fm_map_release(fm_map *map)
{
    fm_free(map->slots);
    *map = (fm_map){0};
}
