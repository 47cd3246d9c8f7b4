/* The order of a table's classes and images, which depends only on what they are and never on how
 * they came: by id, then by name or key, then, for anonymous images, by a hash of their rows. */
#ifndef FM_METRIC_ORDER_H
#define FM_METRIC_ORDER_H

#include "match/table.h"

/* These list indices of the table, or give NULL if memory is short; fm_free() them. */
uint32_t *fm_order_classes(const fm_match_table *table);
uint32_t *fm_order_images(const fm_match_table *table);

#endif
