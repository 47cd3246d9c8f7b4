#include "base/random.h"
#include "geometry/assign.h"
#include "support/test.h"

enum { SIDE = 7, FORBIDDEN = 1000 };

typedef struct outcome {
    int matches, cost;
} outcome;

typedef struct problem {
    uint32_t rows, columns;
    int cost[SIDE][SIDE];
    fm_assign_pair pairs[SIDE * SIDE];
    size_t count;
} problem;

static outcome exhaust(const problem *p, uint32_t row, unsigned taken)
{
    if (row == p->rows)
        return (outcome){0, 0};
    outcome best = exhaust(p, row + 1, taken);
    for (uint32_t column = 0; column < p->columns; column++) {
        if (p->cost[row][column] == FORBIDDEN || taken >> column & 1)
            continue;
        outcome tried = exhaust(p, row + 1, taken | 1U << column);
        tried.matches++;
        tried.cost += p->cost[row][column];
        if (tried.matches != best.matches ? tried.matches > best.matches : tried.cost < best.cost)
            best = tried;
    }
    return best;
}

/* Small costs of both signs, so that ties are common. */
static problem random_problem(fm_random *random)
{
    problem p = {.rows = fm_random_below(random, SIDE + 1)};
    p.columns = fm_random_below(random, SIDE + 1);
    const double density = 0.7 * fm_random_unit(random);
    for (uint32_t row = p.rows; row-- > 0;) {
        for (uint32_t column = 0; column < p.columns; column++) {
            const int cost = (int)fm_random_below(random, 12) - 4;
            const bool allowed = fm_random_unit(random) < density;
            p.cost[row][column] = allowed ? cost : FORBIDDEN;
            if (allowed)
                p.pairs[p.count++] = (fm_assign_pair){row, column, cost};
        }
    }
    return p;
}

static outcome judge(const problem *p, const uint32_t *column_of_row)
{
    outcome got = {0, 0};
    unsigned taken = 0;
    for (uint32_t row = 0; row < p->rows; row++) {
        const uint32_t column = column_of_row[row];
        if (column == FM_NONE)
            continue;
        REQUIRE(p->cost[row][column] != FORBIDDEN && !(taken >> column & 1));
        taken |= 1U << column;
        got.matches++;
        got.cost += p->cost[row][column];
    }
    return got;
}

TEST(equals_an_exhaustive_search)
{
    fm_assign_scratch scratch = {0};
    fm_random random = fm_random_start(1, 0);
    for (int i = 0; i < 10000; i++) {
        const problem p = random_problem(&random);
        uint32_t column_of_row[SIDE];
        REQUIRE(fm_assign(p.pairs, p.count, p.rows, p.columns, &scratch, column_of_row));
        const outcome want = exhaust(&p, 0, 0);
        const outcome got = judge(&p, column_of_row);
        REQUIRE(got.matches == want.matches && got.cost == want.cost);
    }
    fm_assign_release(&scratch);
}

TEST(one_more_match_outweighs_any_cost)
{
    const fm_assign_pair pairs[] = {{0, 0, 0}, {0, 1, 1e300}, {1, 0, 1e300}};
    fm_assign_scratch scratch = {0};
    uint32_t column_of_row[2];
    REQUIRE(fm_assign(pairs, FM_LENGTH(pairs), 2, 2, &scratch, column_of_row));
    REQUIRE(column_of_row[0] == 1 && column_of_row[1] == 0);
    fm_assign_release(&scratch);
}
