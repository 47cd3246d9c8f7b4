/* By falling height, and in reading order among equals, a candidate is kept unless it is nearer
 * than the least distance to one that was. The kept ones are filed in a grid. */
#include <math.h>

#include "heatmap/search.h"

enum { LOOK_AHEAD = 8 }; /* The order of heights jumps about in memory. */

typedef struct kept_place {
    double x, y;
    uint32_t next; /* In the same cell, or FM_NONE. */
} kept_place;

typedef struct kept_grid {
    double distance;
    double cells_a_pixel;
    size_t columns, rows;
    uint32_t *first; /* Of each cell, or FM_NONE. */
    kept_place *places;
    uint32_t count;
} kept_grid;

/* Cells are no narrower than the distance, and about as many as the candidates. */
static bool start_grid(const fm_strided *map, size_t candidates, double distance,
                       fm_settling *settling, kept_grid *grid)
{
    const double side =
        fmax(distance, sqrt((double)(map->width * map->height) / (double)candidates));
    *grid = (kept_grid){.distance = distance, .cells_a_pixel = 1 / side};
    grid->columns = (size_t)((double)map->width * grid->cells_a_pixel) + 1;
    grid->rows = (size_t)((double)map->height * grid->cells_a_pixel) + 1;
    grid->first =
        fm_scratch_room(&settling->cells, grid->columns * grid->rows, sizeof *grid->first);
    grid->places = fm_scratch_room(&settling->nodes, candidates, sizeof *grid->places);
    if (!grid->first || !grid->places)
        return false;
    memset(grid->first, UINT8_MAX, grid->columns * grid->rows * sizeof *grid->first);
    return true;
}

static size_t cell_of(const kept_grid *grid, double position, size_t cells)
{
    return fm_min((size_t)(int64_t)(position > 0 ? position * grid->cells_a_pixel : 0), cells - 1);
}

static bool is_crowded(const kept_grid *grid, double x, double y)
{
    const double distance = grid->distance;
    const size_t left = cell_of(grid, x - distance, grid->columns);
    const size_t right = cell_of(grid, x + distance, grid->columns);
    const size_t bottom = cell_of(grid, y + distance, grid->rows);
    for (size_t row = cell_of(grid, y - distance, grid->rows); row <= bottom; row++) {
        for (size_t column = left; column <= right; column++) {
            uint32_t i = grid->first[row * grid->columns + column];
            for (; i != FM_NONE; i = grid->places[i].next) {
                const double dx = x - grid->places[i].x;
                const double dy = y - grid->places[i].y;
                if (dx * dx + dy * dy < distance * distance)
                    return true;
            }
        }
    }
    return false;
}

static void keep(kept_grid *grid, double x, double y)
{
    uint32_t *first = &grid->first[cell_of(grid, y, grid->rows) * grid->columns +
                                   cell_of(grid, x, grid->columns)];
    grid->places[grid->count] = (kept_place){x, y, *first};
    *first = grid->count++;
}

static bool rank_candidates(const fm_scout *scout, fm_settling *settling)
{
    const size_t count = scout->candidates.count;
    if (!FM_RESERVE(settling->order, count))
        return false;
    for (uint32_t i = 0; i < count; i++) {
        const fm_candidate *candidate = &scout->candidates.at[i];
        const uint32_t bits = fm_bits_of_float(candidate->height);
        settling->order.at[i] = (fm_sort_item){(uint64_t)~bits << 32 | candidate->pixel, i, 0};
    }
    return fm_sort(settling->order.at, count, &settling->spare_order);
}

bool fm_space_out(const fm_search *search, const fm_scout *scout, double min_distance,
                  fm_settling *settling, fm_peak_list *peaks)
{
    const size_t count = scout->candidates.count;
    if (count == 0)
        return true;
    kept_grid grid;
    if (!rank_candidates(scout, settling) || !FM_RESERVE(*peaks, peaks->count + count) ||
        !start_grid(&search->plane.samples, count, min_distance, settling, &grid))
        return false;

    for (size_t i = 0; i < count; i++) {
        const fm_candidate *candidate = &scout->candidates.at[settling->order.at[i].index];
        if (i + LOOK_AHEAD < count)
            __builtin_prefetch(&scout->candidates.at[settling->order.at[i + LOOK_AHEAD].index]);
        if (is_crowded(&grid, candidate->x, candidate->y))
            continue;
        keep(&grid, candidate->x, candidate->y);
        peaks->at[peaks->count++] = (fm_peak){.x = candidate->x + candidate->shift_x,
                                              .y = candidate->y + candidate->shift_y,
                                              .score = candidate->height,
                                              .similarity = candidate->similarity};
    }
    return true;
}
