/* Where tiles lie in their photos, and which part of each is its core. */
#ifndef FM_COUNT_TILING_H
#define FM_COUNT_TILING_H

#include <fruitmetrics/tiles.h>

#include "dataset/dataset.h"

typedef struct fm_tile {
    uint32_t image; /* In the tiled dataset; FM_NONE if it has no predictions. */
    uint32_t photo; /* In the merged one. */
    fm_box place;
} fm_tile;

typedef struct fm_tiling {
    fm_context *context;
    const fm_dataset *tiled;
    const fm_tile_options *options;
    fm_dataset *merged;
    FM_VECTOR(fm_tile) tiles;
    fm_error *err;
} fm_tiling;

/* Fills `tiles` from the table or the pattern, and gives `merged` its images. */
fm_status fm_tiling_place(fm_tiling *tiling);

/* Finds the tiles that touch or overlap a tile, in time that does not grow with their number. */
typedef struct fm_tile_grid {
    const fm_tile *tiles;
    double cell_width, cell_height; /* Those of the largest tiles. */
    fm_map last_in_cell;            /* By the top left corner. */
    uint32_t *previous;             /* For each tile, another in its cell or FM_NONE. */
    FM_VECTOR(fm_box) neighbours;   /* Of the tile last visited. */
    fm_box visited;
} fm_tile_grid;

/* False if memory is short; release the grid even then. It must start zeroed. */
bool fm_tile_grid_make(fm_tile_grid *grid, const fm_tile *tiles, size_t count);
bool fm_tile_grid_visit(fm_tile_grid *grid, size_t tile);
void fm_tile_grid_release(fm_tile_grid *grid);

/* Whether a point of the photo lies in the core of the tile last visited. */
bool fm_tile_grid_in_core(const fm_tile_grid *grid, double x, double y);

#endif
