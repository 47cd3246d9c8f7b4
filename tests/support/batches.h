/* Seeded ragged batches of awkward boxes, for the CPU and CUDA matrix tests. Needs no framework. */
#ifndef FM_TESTS_BATCHES_H
#define FM_TESTS_BATCHES_H

#include <fruitmetrics/matrix.h>

typedef struct test_shape {
    int64_t rows, columns;
} test_shape;

/* Owns its arrays, each allocated to its exact size so that a sanitizer sees any overrun. */
typedef struct test_batch {
    fm_batch batch;
    int64_t *starts;
    size_t pairs;
    size_t a_bytes, b_bytes, out_bytes;
} test_batch;

/* The seed also picks the layouts, the strides and whether there are crowds. */
test_batch test_batch_new(fm_type type, const test_shape *shapes, size_t images, uint64_t seed);
void test_batch_free(test_batch *made);

#endif
