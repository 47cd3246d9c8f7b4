/* A point belongs to the tile that it lies deepest in. On a grid of tiles, that cuts each overlap
 * down its middle. It also leaves no gap and no double cover where the last tile is shifted or cut
 * short, rows are staggered, or a tile without detections is not known of.
 *
 * Depth is the distance to the tile's nearest edge; then to its nearest edge on the other axis. A
 * point as deep in two tiles belongs to the one further down or right. */
#include "count/tiling.h"

static uint64_t cell_key(const fm_tile_grid *grid, const fm_tile *tile, int right, int down)
{
    const int64_t column = (int64_t)floor(tile->place.x / grid->cell_width) + right;
    const int64_t row = (int64_t)floor(tile->place.y / grid->cell_height) + down;
    return fm_mix(fm_mix(fm_mix(tile->photo) + (uint64_t)column) + (uint64_t)row);
}

bool fm_tile_grid_make(fm_tile_grid *grid, const fm_tile *tiles, size_t count)
{
    grid->tiles = tiles;
    for (size_t i = 0; i < count; i++) {
        grid->cell_width = fmax(grid->cell_width, tiles[i].place.w);
        grid->cell_height = fmax(grid->cell_height, tiles[i].place.h);
    }
    grid->previous = fm_alloc(count, sizeof *grid->previous);
    bool ok = grid->previous != NULL;
    for (uint32_t i = 0; ok && i < count; i++) {
        const uint64_t key = cell_key(grid, &tiles[i], 0, 0);
        grid->previous[i] = fm_map_get(&grid->last_in_cell, key);
        ok = fm_map_put(&grid->last_in_cell, key, i);
    }
    return ok;
}

static bool touch(fm_box a, fm_box b)
{
    return a.x <= b.x + b.w && b.x <= a.x + a.w && a.y <= b.y + b.h && b.y <= a.y + a.h;
}

bool fm_tile_grid_visit(fm_tile_grid *grid, size_t tile)
{
    const fm_tile *own = &grid->tiles[tile];
    grid->visited = own->place;
    grid->neighbours.count = 0;
    for (int cell = 0; cell < 9; cell++) {
        uint32_t i =
            fm_map_get(&grid->last_in_cell, cell_key(grid, own, cell % 3 - 1, cell / 3 - 1));
        for (; i != FM_NONE; i = grid->previous[i]) {
            const fm_tile *other = &grid->tiles[i];
            if (i != tile && other->photo == own->photo && touch(own->place, other->place) &&
                !FM_PUSH(grid->neighbours, other->place))
                return false;
        }
    }
    return true;
}

void fm_tile_grid_release(fm_tile_grid *grid)
{
    fm_map_release(&grid->last_in_cell);
    fm_free(grid->previous);
    fm_free(grid->neighbours.at);
}

typedef struct depth {
    double least, most;
} depth;

static double smaller(double a, double b)
{
    return a < b ? a : b;
}

static double larger(double a, double b)
{
    return a > b ? a : b;
}

static depth depth_in(fm_box tile, double x, double y)
{
    const double across = smaller(x - tile.x, tile.x + tile.w - x);
    const double down = smaller(y - tile.y, tile.y + tile.h - y);
    return (depth){smaller(across, down), larger(across, down)};
}

static bool is_later(fm_box a, fm_box b)
{
    if (a.x != b.x || a.y != b.y)
        return a.y != b.y ? a.y > b.y : a.x > b.x;
    return a.h != b.h ? a.h > b.h : a.w > b.w;
}

static bool wins_ties(const fm_tile_grid *grid, depth own, double x, double y)
{
    for (size_t i = 0; i < grid->neighbours.count; i++) {
        const fm_box tile = grid->neighbours.at[i];
        const depth other = depth_in(tile, x, y);
        if (other.least == own.least &&
            (other.most > own.most || (other.most == own.most && is_later(tile, grid->visited))))
            return false;
    }
    return true;
}

/* Which tile wins is a toss-up for the processor, so the loop has no branch. */
bool fm_tile_grid_in_core(const fm_tile_grid *grid, double x, double y)
{
    const depth own = depth_in(grid->visited, x, y);
    double deepest = -INFINITY;
    for (size_t i = 0; i < grid->neighbours.count; i++)
        deepest = larger(deepest, depth_in(grid->neighbours.at[i], x, y).least);
    return own.least == deepest ? wins_ties(grid, own, x, y) : own.least > deepest;
}
