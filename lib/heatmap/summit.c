/* The exact test of a pixel against its eight neighbours in D. One that is above them all is a
 * candidate. One that equals some of them may belong to a flat top, which plateau.c decides. */
#include "heatmap/search.h"
#include "heatmap/similarity.h"

/* D around a pixel. Past the map's edge it is mirrored, so it repeats the pixels inside. */
typedef struct neighbourhood {
    size_t x, y;
    float at[3][3];
} neighbourhood;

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

static bool has_higher_neighbour(const neighbourhood *around)
{
    bool higher = false;
    for (size_t row = 0; row < 3; row++)
        for (size_t column = 0; column < 3; column++)
            higher |= around->at[row][column] > around->at[1][1];
    return higher;
}

static uint32_t equal_neighbours(const neighbourhood *around, const fm_strided *map)
{
    const size_t last_row = around->y + 1 < map->height ? 2 : 1;
    const size_t last_column = around->x + 1 < map->width ? 2 : 1;
    uint32_t equals = 0;
    for (size_t row = around->y == 0; row <= last_row; row++)
        for (size_t column = around->x == 0; column <= last_column; column++)
            equals += around->at[row][column] == around->at[1][1];
    return equals - 1;
}

/* Where the parabola through three values peaks, measured from the middle one. */
static double vertex(double before, double middle, double after)
{
    return 0.5 * (before - after) / (before - 2 * middle + after);
}

static fm_candidate lone_candidate(const neighbourhood *around, const fm_strided *map)
{
    const float(*at)[3] = around->at;
    const bool inside_x = around->x > 0 && around->x + 1 < map->width;
    const bool inside_y = around->y > 0 && around->y + 1 < map->height;
    return (fm_candidate){.x = (double)around->x,
                          .y = (double)around->y,
                          .shift_x = inside_x ? vertex(at[1][0], at[1][1], at[1][2]) : 0,
                          .shift_y = inside_y ? vertex(at[0][1], at[1][1], at[2][1]) : 0,
                          .height = at[1][1],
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
                                           around->at[1][1], equals});
}

static bool examine_pixel(const fm_search *search, const neighbourhood *around, fm_scout *scout)
{
    const fm_strided *map = &search->plane.samples;
    const float height = around->at[1][1];
    if (height < search->min_height || height == 0 || has_higher_neighbour(around))
        return true;
    const uint32_t equals = equal_neighbours(around, map);
    if (equals > 0 || map->width * map->height == 1)
        return add_flat_pixel(around, equals, scout);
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
            neighbourhood around = {.x = (size_t)rect.left + x, .y = (size_t)rect.top + y};
            for (size_t row = 0; row < 3; row++)
                for (size_t column = 0; column < 3; column++)
                    around.at[row][column] =
                        (float)denoised.at[(y + row) * denoised.pitch + x + column];
            if (!examine_pixel(search, &around, scout))
                return false;
        }
    }
    return true;
}
