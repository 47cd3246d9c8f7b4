#include <stdlib.h>

#include "base/random.h"
#include "base/sort.h"
#include "support/test.h"

static int by_key_then_index(const void *left, const void *right)
{
    const fm_sort_item *a = left, *b = right;
    if (a->key != b->key)
        return a->key < b->key ? -1 : 1;
    return a->index < b->index ? -1 : 1;
}

static uint64_t awkward_key(fm_random *random, int kind)
{
    const uint64_t word = fm_random_next(random);
    const uint64_t keys[] = {word, word % 7, word >> (word % 64), 5,
                             fm_key_falling(round(fm_random_unit(random) * 1000) / 1000)};
    return keys[kind];
}

LOOP_TEST(sort_equals_a_stable_qsort, 5)
{
    enum { MOST = 30000 };
    static fm_sort_item got[MOST], want[MOST];
    fm_random random = fm_random_start(1, (uint64_t)round_index);
    fm_sort_items scratch = {0};

    for (uint32_t count = 0; count < MOST; count += 1 + count / 2) {
        for (uint32_t i = 0; i < count; i++)
            got[i] = want[i] = (fm_sort_item){awkward_key(&random, round_index), i, ~i};
        qsort(want, count, sizeof *want, by_key_then_index);
        REQUIRE(fm_sort(got, count, &scratch));
        REQUIRE(memcmp(got, want, count * sizeof *got) == 0);
    }
    fm_free(scratch.at);
}

TEST(keys_keep_the_order_and_the_value)
{
    const double values[] = {-INFINITY, -3.5, -1e-310, 0, 1e-310, 0.25, 1, INFINITY};
    for (size_t i = 0; i < FM_LENGTH(values); i++) {
        REQUIRE(fm_value_of_falling_key(fm_key_falling(values[i])) == values[i]);
        REQUIRE(i == 0 || fm_key_rising(values[i - 1]) < fm_key_rising(values[i]));
    }
    REQUIRE(fm_key_rising(-0.0) == fm_key_rising(0.0));
    REQUIRE(fm_key_of_integer(-1) < fm_key_of_integer(0));
}
