/* Rows that repeat an earlier one in image, class, box, score, track and outline. */
#ifndef FM_FORMAT_DUPLICATES_H
#define FM_FORMAT_DUPLICATES_H

#include "format/format.h"

/* Reused from one search to the next. Empty when zeroed; fm_free() its `at`. */
typedef FM_VECTOR(uint32_t) fm_duplicate_slots;

/* Counts the repeats among the objects from `first` on as an oddity of `file`, and removes them if
 * told to. */
fm_status fm_duplicates_settle(fm_dataset *dataset, size_t first, bool remove, const char *file,
                               fm_duplicate_slots *slots, fm_error *err);

#endif
