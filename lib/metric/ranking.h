/* The rows of a match table in the order that curves take them: class by class, by falling score,
 * then by the order of the images, then by their order in the image. */
#ifndef FM_METRIC_RANKING_H
#define FM_METRIC_RANKING_H

#include "base/sort.h"
#include "match/table.h"

/* An item's key is fm_key_falling() of its score, its index is its image's place in the order, and
 * its tag is its outcome. */
typedef struct fm_ranking {
    fm_sort_item *items;
    size_t *start; /* Where each class of the table begins, and where the last ends. */
} fm_ranking;

typedef struct fm_ranked {
    const fm_sort_item *items;
    size_t count;
} fm_ranked;

/* `image_order` lists the table's images. Release the ranking after a failure too. */
fm_status fm_ranking_make(const fm_context *context, const fm_match_table *table,
                          const uint32_t *image_order, fm_ranking *ranking, fm_error *err);
void fm_ranking_release(fm_ranking *ranking);

static inline fm_ranked fm_ranking_of(const fm_ranking *ranking, size_t class_index)
{
    const size_t first = ranking->start[class_index];
    return (fm_ranked){ranking->items + first, ranking->start[class_index + 1] - first};
}

#endif
