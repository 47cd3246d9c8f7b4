/* COCO's forms of a mask: the lengths of its alternating runs, background first, as a list of
 * counts or packed into a string. The mask's size must be set (fm_mask_start) before it is filled;
 * counts that do not add up to it are refused, without a place. */
#ifndef FM_GEOMETRY_COUNTS_H
#define FM_GEOMETRY_COUNTS_H

#include "geometry/mask.h"

typedef FM_VECTOR(uint32_t) fm_run_lengths;

fm_status fm_mask_from_counts(fm_mask *mask, const uint32_t *counts, size_t count, fm_error *err);

/* Appends; false if memory is short. */
bool fm_mask_put_counts(const fm_mask *mask, fm_run_lengths *counts);

/* The text is the string's value: a backslash of it is one byte, not JSON's two. */
fm_status fm_mask_unpack(const fm_context *context, fm_mask *mask, fm_span text, fm_error *err);
void fm_mask_pack(const fm_mask *mask, fm_buffer *text);

#endif
