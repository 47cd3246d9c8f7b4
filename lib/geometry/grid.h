/* From dense arrays of pixels to runs. These are false if memory is short. */
#ifndef FM_GEOMETRY_GRID_H
#define FM_GEOMETRY_GRID_H

#include "geometry/mask.h"

/* Fewer than 2^31 cells of 1 to 8 bytes, which are compared but not interpreted. */
typedef struct fm_grid {
    const void *cells;
    uint32_t width, height;
    size_t cell_bytes;
    size_t x_stride, y_stride; /* In bytes. */
} fm_grid;

/* A run of equal cells within one column. */
typedef struct fm_patch {
    fm_run run;
    uint64_t value; /* Its first bytes in memory are the cell's; the rest are zero. */
} fm_patch;

typedef FM_VECTOR(fm_patch) fm_patches;

/* Replaces the patches with those of the cells that are not all zero, in the order of their runs.
 */
bool fm_grid_patches(const fm_grid *grid, fm_patches *patches);

/* The mask of the cells that are not all zero. It takes the grid's size. */
bool fm_grid_mask(const fm_grid *grid, fm_mask *mask);

/* Numbers the connected pieces of equal value from 0, in the order of their first pixels, and gives
 * each patch its piece. Pixels that meet at a corner are connected if `diagonal`. Returns how many
 * pieces there are. */
uint32_t fm_patches_connect(const fm_patch *patches, size_t count, uint32_t height, bool diagonal,
                            uint32_t *piece);

#endif
