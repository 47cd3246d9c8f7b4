#include "kernel/matrix.h"

#include "base/memory.h"

/* Columns are taken this many at a time, so that they stay in the first-level cache. */
enum { STRIP = 512, CACHE_LINE = 64 };

#define FM_REAL double
#define FM_TYPED(name) name
#include "kernel/matrix_typed.h"
#undef FM_REAL
#undef FM_TYPED

#define FM_REAL float
#define FM_TYPED(name) name##f
#include "kernel/matrix_typed.h"

const fm_matrix_kernels FM_KERNEL(matrix) = {
    .doubles = {first_unsound, fill},
    .floats = {first_unsoundf, fillf},
};
