/* Room for the objects of a long file, from the rate at which its start had them. */
#ifndef FM_FORMAT_FORECAST_H
#define FM_FORMAT_FORECAST_H

#include "dataset/dataset.h"

/* Growing the columns by steps would split their huge pages. Room that is never written costs no
 * memory, and if it cannot be had they grow after all. */
static inline void fm_objects_expect(fm_objects *objects, uint64_t bytes_read, uint64_t bytes_left)
{
    const double margin = 1.25;
    const double more = margin * (double)objects->count * (double)bytes_left / (double)bytes_read;
    if (more < FM_NONE)
        fm_objects_reserve(objects, objects->count + (size_t)more, 0);
}

#endif
