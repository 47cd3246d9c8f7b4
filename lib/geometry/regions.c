/* A grid is laid over the rectangles, and the cells under each are united (Tarjan, 1975). Two that
 * meet have a cell in common, so they lie in one set of cells; the set's region is the tile of the
 * grid that holds its first cell. No pair is ever looked at. */
#include "geometry/regions.h"

#include <math.h>

#include "base/memory.h"
#include "geometry/sets.h"

enum {
    CELLS_AN_ITEM = 2,
    TILE_SIDE = 12,         /* In cells, which makes about 70 items a region. */
    MOST_COVER_AN_ITEM = 8, /* Past this, the sets would run together anyway. */
    MOST_SIDE = 1 << 15,    /* So that 32 bits number the cells. */
};

typedef struct grid {
    double left, top, cells_a_unit;
    uint32_t columns, rows;
    uint32_t *parent;
} grid;

/* Inclusive. */
typedef struct cell_range {
    uint32_t left, top, right, bottom;
} cell_range;

static float lesser(float a, float b)
{
    return a < b ? a : b;
}

static float greater(float a, float b)
{
    return a > b ? a : b;
}

/* Whatever meets a probe with crossed sides also meets the rectangle between them. */
static fm_bounds uncrossed(fm_bounds item)
{
    return (fm_bounds){lesser(item.left, item.right), lesser(item.top, item.bottom),
                       greater(item.left, item.right), greater(item.top, item.bottom), 0};
}

static uint32_t cell_along(const grid *g, float place, double origin)
{
    return (uint32_t)((place - origin) * g->cells_a_unit);
}

static cell_range cells_under(const grid *g, fm_bounds item)
{
    item = uncrossed(item);
    return (cell_range){cell_along(g, item.left, g->left), cell_along(g, item.top, g->top),
                        cell_along(g, item.right, g->left), cell_along(g, item.bottom, g->top)};
}

/* False if the rectangles are unbounded, or all at one point. */
static bool lay_grid(const fm_bounds *items, size_t count, grid *g)
{
    fm_bounds all = uncrossed(items[0]);
    bool finite = true;
    for (size_t i = 0; i < count; i++) {
        const fm_bounds item = uncrossed(items[i]);
        all = (fm_bounds){lesser(all.left, item.left), lesser(all.top, item.top),
                          greater(all.right, item.right), greater(all.bottom, item.bottom), 0};
        finite &= isfinite(items[i].left + items[i].top + items[i].right + items[i].bottom) != 0;
    }

    const double width = (double)all.right - all.left;
    const double height = (double)all.bottom - all.top;
    const double cells = (double)count * CELLS_AN_ITEM;
    const double side =
        fmax(sqrt(width * height / cells), fmax(width, height) / fmin(cells, MOST_SIDE));
    if (!finite || side == 0)
        return false;
    *g = (grid){.left = all.left, .top = all.top, .cells_a_unit = 1 / side};
    g->columns = cell_along(g, all.right, g->left) + 1;
    g->rows = cell_along(g, all.bottom, g->top) + 1;
    return true;
}

/* Notes a cell of each item. False if they cover too many. */
static bool unite_cells(const grid *g, const fm_bounds *items, size_t count, uint32_t *cell_of)
{
    for (uint32_t cell = 0; cell < g->columns * g->rows; cell++)
        g->parent[cell] = cell;

    size_t covered = 0;
    for (size_t i = 0; i < count; i++) {
        const cell_range range = cells_under(g, items[i]);
        const uint32_t cells = (range.right - range.left + 1) * (range.bottom - range.top + 1);
        cell_of[i] = range.top * g->columns + range.left;
        covered += cells;
        if (covered > count * MOST_COVER_AN_ITEM)
            return false;
        for (uint32_t row = range.top; cells > 1 && row <= range.bottom; row++) {
            for (uint32_t column = range.left; column <= range.right; column++)
                fm_sets_unite(g->parent, cell_of[i], row * g->columns + column);
        }
    }
    return true;
}

/* Replaces each cell's parent with its region, and counts the regions. */
static size_t label_cells(const grid *g)
{
    const uint32_t tiles_across = (uint32_t)fm_pieces(g->columns, TILE_SIDE);
    for (uint32_t row = 0, cell = 0; row < g->rows; row++) {
        for (uint32_t column = 0; column < g->columns; column++, cell++) {
            const uint32_t parent = g->parent[cell];
            g->parent[cell] = row / TILE_SIDE * tiles_across + column / TILE_SIDE;
            g->parent[cell] = g->parent[parent]; /* A root is its own parent, and keeps its tile. */
        }
    }
    return tiles_across * fm_pieces(g->rows, TILE_SIDE);
}

static size_t one_region(size_t count, uint32_t *region_of)
{
    memset(region_of, 0, count * sizeof *region_of);
    return 1;
}

size_t fm_regions_find(const fm_bounds *items, size_t count, uint32_t *region_of)
{
    grid g;
    if (!lay_grid(items, count, &g))
        return one_region(count, region_of);
    g.parent = fm_alloc((size_t)g.columns * g.rows, sizeof *g.parent);
    if (!g.parent)
        return 0;

    size_t regions;
    if (unite_cells(&g, items, count, region_of)) {
        regions = label_cells(&g);
        for (size_t i = 0; i < count; i++)
            region_of[i] = g.parent[region_of[i]];
    } else {
        regions = one_region(count, region_of);
    }
    fm_free(g.parent);
    return regions;
}
