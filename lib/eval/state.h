#ifndef FM_EVAL_STATE_H
#define FM_EVAL_STATE_H

#include <stddef.h>
#include <stdint.h>

/* What the last eight bytes of a stored evaluator hold, given those before them. */
uint64_t fm_state_checksum(const void *bytes, size_t size);

#endif
