#include "geometry/grid.h"

#include "geometry/sets.h"

enum { WORD = sizeof(uint64_t) };

static uint64_t value_at(const char *cell, size_t size)
{
    uint64_t value = 0;
    if (size == 1)
        memcpy(&value, cell, 1);
    else
        memcpy(&value, cell, size);
    return value;
}

/* The first of the cells from `index` up to `count` at which two lines differ, or `count`. Masks
 * are mostly flat, so cells that lie together are passed over a word at a time. */
static size_t next_difference(const char *a, const char *b, size_t index, size_t count, size_t size,
                              size_t stride)
{
    if (stride == size) {
        size_t byte = index * size;
        while (byte + WORD <= count * size && memcmp(a + byte, b + byte, WORD) == 0)
            byte += WORD;
        index = byte / size;
    }
    while (index < count &&
           value_at(a + index * stride, size) == value_at(b + index * stride, size))
        index++;
    return index;
}

static const char *cell_at(const fm_grid *grid, size_t x, size_t y)
{
    return (const char *)grid->cells + x * grid->x_stride + y * grid->y_stride;
}

/* Records the rows from `top` up to `bottom` of a column, which are equal. */
static bool add_patch(const fm_grid *grid, size_t x, size_t top, size_t bottom, fm_patches *patches)
{
    const fm_patch patch = {
        {(uint32_t)(x * grid->height + top), (uint32_t)(x * grid->height + bottom)},
        value_at(cell_at(grid, x, top), grid->cell_bytes)};
    return patch.value == 0 || FM_PUSH(*patches, patch);
}

static bool scan_columns(const fm_grid *grid, fm_patches *patches)
{
    for (size_t x = 0; x < grid->width; x++) {
        const char *column = cell_at(grid, x, 0);
        for (size_t top = 0, last; top < grid->height; top = last + 1) {
            last = next_difference(column, column + grid->y_stride, top, grid->height - 1,
                                   grid->cell_bytes, grid->y_stride);
            if (!add_patch(grid, x, top, last + 1, patches))
                return false;
        }
    }
    return true;
}

/* Ends a patch wherever a row differs from the one above. `tops` holds where each column's began.
 */
static bool scan_rows(const fm_grid *grid, uint32_t *tops, fm_patches *patches)
{
    for (uint32_t y = 1; y <= grid->height; y++) {
        for (size_t x = 0; x < grid->width; x++) {
            if (y < grid->height)
                x = next_difference(cell_at(grid, 0, y - 1), cell_at(grid, 0, y), x, grid->width,
                                    grid->cell_bytes, grid->x_stride);
            if (x == grid->width)
                break;
            if (!add_patch(grid, x, tops[x], y, patches))
                return false;
            tops[x] = y;
        }
    }
    return true;
}

/* A counting sort by column: each column's patches are already in order. */
static bool sort_by_column(const fm_grid *grid, uint32_t *slots, fm_patches *patches)
{
    fm_patch *sorted = fm_alloc(patches->count, sizeof *sorted);
    if (!sorted)
        return false;
    memset(slots, 0, (grid->width + 1) * sizeof *slots);
    for (size_t i = 0; i < patches->count; i++)
        slots[patches->at[i].run.start / grid->height + 1]++;
    for (size_t x = 1; x < grid->width; x++)
        slots[x] += slots[x - 1];
    for (size_t i = 0; i < patches->count; i++)
        sorted[slots[patches->at[i].run.start / grid->height]++] = patches->at[i];

    fm_free(patches->at);
    patches->at = sorted;
    patches->capacity = patches->count;
    return true;
}

bool fm_grid_patches(const fm_grid *grid, fm_patches *patches)
{
    patches->count = 0;
    if (grid->width == 0 || grid->height == 0)
        return true;
    if (grid->y_stride <= grid->x_stride)
        return scan_columns(grid, patches);

    uint32_t *by_column = fm_alloc_zeroed((size_t)grid->width + 1, sizeof *by_column);
    const bool ok = by_column && scan_rows(grid, by_column, patches) &&
                    sort_by_column(grid, by_column, patches);
    fm_free(by_column);
    return ok;
}

bool fm_grid_mask(const fm_grid *grid, fm_mask *mask)
{
    *mask = (fm_mask){mask->at, 0, mask->capacity, grid->width, grid->height};
    fm_patches patches = {0};
    const bool ok = fm_grid_patches(grid, &patches) && FM_RESERVE(*mask, patches.count);
    for (size_t i = 0; ok && i < patches.count; i++)
        fm_mask_add(mask, patches.at[i].run.start, patches.at[i].run.end);
    fm_free(patches.at);
    return ok;
}

/* ---- Connected pieces, as sets of patches */

static void join_if_equal(const fm_patch *patches, uint32_t *parent, uint32_t a, uint32_t b)
{
    if (patches[a].value == patches[b].value)
        fm_sets_unite(parent, a, b);
}

/* The pixels of the column before that touch a run, which is not in the first column. */
static fm_run neighbours_before(fm_run run, uint32_t height, bool diagonal)
{
    return (fm_run){run.start - height - (diagonal && run.start % height > 0),
                    run.end - height + (diagonal && run.end % height > 0)};
}

uint32_t fm_patches_connect(const fm_patch *patches, size_t count, uint32_t height, bool diagonal,
                            uint32_t *piece)
{
    uint32_t *parent = piece;
    for (uint32_t i = 0, behind = 0; i < count; i++) {
        const fm_run run = patches[i].run;
        parent[i] = i;
        if (i > 0 && patches[i - 1].run.end == run.start && run.start % height > 0)
            join_if_equal(patches, parent, i - 1, i);
        if (run.start < height)
            continue;

        const fm_run beside = neighbours_before(run, height, diagonal);
        while (patches[behind].run.end <= beside.start)
            behind++;
        for (uint32_t j = behind; patches[j].run.start < beside.end; j++)
            join_if_equal(patches, parent, j, i);
    }

    uint32_t pieces = 0;
    for (uint32_t i = 0; i < count; i++)
        piece[i] = parent[i] == i ? pieces++ : piece[parent[i]];
    return pieces;
}
