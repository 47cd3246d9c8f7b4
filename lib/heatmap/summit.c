/* The exact test of a pixel against its eight neighbours in D. One that is above them all is a
 * candidate. One that equals some of them may belong to a flat top, which plateau.c decides. */
#include "heatmap/search.h"
#include "heatmap/similarity.h"

/* D around a pixel. Past the map's edge it is mirrored, so it repeats the pixels inside. */
typedef struct neighbourhood {
    size_t x, y;
    const double *middle;
    ptrdiff_t pitch;
} neighbourhood;

static float height_at(const neighbourhood *around, ptrdiff_t right, ptrdiff_t down)
{
    return (float)around->middle[down * around->pitch + right];
}

bool fm_summits_offer(const fm_search *search, fm_candidate candidate, fm_scout *scout)
{
    const uint32_t width = (uint32_t)search->plane.samples.width;
    if (search->similarity)
        candidate.similarity = search->similarity[candidate.pixel];
    else if (!fm_similarity_at(&search->plane, search->wide, candidate.pixel % width,
                               candidate.pixel / width, scout->space, &candidate.similarity))
        return false;
    return candidate.similarity < search->min_similarity || FM_PUSH(scout->candidates, candidate);
}

/* Of the neighbours inside the map; -1 if any is higher. Flat tops call it for each of their
 * pixels, so it is unrolled and has no branches. */
static int equal_neighbours(const neighbourhood *around, const fm_strided *map)
{
    const int has_row[] = {around->y > 0, 1, around->y + 1 < map->height};
    const int has_column[] = {around->x > 0, 1, around->x + 1 < map->width};
    const float middle = height_at(around, 0, 0);
    float highest = middle;
    int equals = -1;
#pragma GCC unroll 9
    for (int i = 0; i < 9; i++) {
        const float height = height_at(around, i % 3 - 1, i / 3 - 1);
        highest = height > highest ? height : highest;
        equals += (height >= middle) & has_column[i % 3] & has_row[i / 3];
    }
    return highest > middle ? -1 : equals;
}

/* Where the parabola through three values peaks, measured from the middle one. */
static double vertex(double before, double middle, double after)
{
    return 0.5 * (before - after) / (before - 2 * middle + after);
}

static fm_candidate lone_candidate(const neighbourhood *around, const fm_strided *map)
{
    const float middle = height_at(around, 0, 0);
    const bool inside_x = around->x > 0 && around->x + 1 < map->width;
    const bool inside_y = around->y > 0 && around->y + 1 < map->height;
    return (fm_candidate){
        .x = (double)around->x,
        .y = (double)around->y,
        .shift_x = inside_x ? vertex(height_at(around, -1, 0), middle, height_at(around, 1, 0)) : 0,
        .shift_y = inside_y ? vertex(height_at(around, 0, -1), middle, height_at(around, 0, 1)) : 0,
        .height = middle,
        .pixel = (uint32_t)(around->y * map->width + around->x)};
}

static bool add_flat_pixel(const neighbourhood *around, uint32_t equals, fm_scout *scout)
{
    if (scout->flats.count > 0) {
        fm_flat *last = &scout->flats.at[scout->flats.count - 1];
        if (last->y == around->y && last->x + last->length == around->x) {
            last->length++;
            last->equals += equals;
            return true;
        }
    }
    return FM_PUSH(scout->flats, (fm_flat){(uint32_t)around->x, (uint32_t)around->y, 1,
                                           height_at(around, 0, 0), equals});
}

static bool examine_pixel(const fm_search *search, const neighbourhood *around, fm_scout *scout)
{
    const fm_strided *map = &search->plane.samples;
    const float height = height_at(around, 0, 0);
    const int equals = equal_neighbours(around, map);
    if (height < search->min_height || height == 0 || equals < 0)
        return true;
    if (equals > 0 || map->width * map->height == 1)
        return add_flat_pixel(around, (uint32_t)equals, scout);
    return fm_summits_offer(search, lone_candidate(around, map), scout);
}

bool fm_summits_examine(const fm_search *search, fm_rect rect, uint8_t *marks, size_t pitch,
                        fm_scout *scout)
{
    const fm_blurred denoised =
        fm_blur_rect(&search->plane, search->narrow, fm_rect_padded(rect, 1, 1), scout->space);
    if (!denoised.at)
        return false;
    for (size_t y = 0; y < rect.height; y++) {
        for (size_t x = 0; x < rect.width; x++) {
            if (!marks[y * pitch + x])
                continue;
            marks[y * pitch + x] = 0;
            const neighbourhood around = {(size_t)rect.left + x, (size_t)rect.top + y,
                                          denoised.at + (y + 1) * denoised.pitch + x + 1,
                                          (ptrdiff_t)denoised.pitch};
            if (!examine_pixel(search, &around, scout))
                return false;
        }
    }
    return true;
}
