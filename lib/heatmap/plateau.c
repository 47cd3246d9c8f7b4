/* Flat tops. Neighbours that both lack a higher neighbour are equal, so flats that touch form a
 * plateau. It is a regional maximum unless it has an equal neighbour that is no part of it, since
 * that one leads uphill. Counting tells: inside a closed plateau, each pair of touching pixels
 * accounts for two of the equal neighbours that its pixels saw, and there are no others.
 *
 * The work grows with the number of flats, not of their pixels, and D is not needed again. */
#include "heatmap/search.h"

__extension__ typedef unsigned __int128 wide_uint;

/* A flat, in reading order. The fields after `parent` are kept by the root of each plateau. */
typedef struct node {
    fm_flat flat;
    uint32_t parent;
    int64_t open_ends; /* Equal neighbours that no pair accounts for. */
    int64_t pixels, sum_x, sum_y;
    wide_uint nearest_distance;
    uint32_t nearest_x, nearest_y;
} node;

static node node_of(fm_flat flat, uint32_t index)
{
    const int64_t length = flat.length;
    return (node){.flat = flat,
                  .parent = index,
                  .open_ends = flat.equals - 2 * (length - 1),
                  .pixels = length,
                  .sum_x = length * flat.x + length * (length - 1) / 2,
                  .sum_y = length * flat.y,
                  .nearest_distance = ~(wide_uint)0};
}

static node *root_of(node *nodes, size_t index)
{
    while (nodes[index].parent != index)
        index = nodes[index].parent = nodes[nodes[index].parent].parent;
    return &nodes[index];
}

static void join(node *nodes, size_t a, size_t b, int64_t pairs)
{
    node *root = root_of(nodes, a);
    node *other = root_of(nodes, b);
    root->open_ends -= 2 * pairs;
    if (other == root)
        return;
    other->parent = root->parent;
    root->open_ends += other->open_ends;
    root->pixels += other->pixels;
    root->sum_x += other->sum_x;
    root->sum_y += other->sum_y;
}

static int64_t end_of(const fm_flat *flat)
{
    return (int64_t)flat->x + flat->length;
}

/* Between flats of successive rows: straight down, and along each diagonal. */
static int64_t touching_pairs(const fm_flat *above, const fm_flat *below)
{
    int64_t pairs = 0;
    for (int64_t shift = -1; shift <= 1; shift++) {
        const int64_t start = above->x + shift > below->x ? above->x + shift : below->x;
        const int64_t end =
            end_of(above) + shift < end_of(below) ? end_of(above) + shift : end_of(below);
        pairs += end > start ? end - start : 0;
    }
    return pairs;
}

/* Whether an earlier flat is too far up or to the left to touch this one or any after it. */
static bool is_behind(const fm_flat *earlier, const fm_flat *flat)
{
    return earlier->y + 1 < flat->y || (earlier->y + 1 == flat->y && end_of(earlier) < flat->x);
}

static void join_touching(node *nodes, size_t count)
{
    size_t first_above = 0;
    for (size_t i = 1; i < count; i++) {
        const fm_flat *flat = &nodes[i].flat;
        if (nodes[i - 1].flat.y == flat->y && end_of(&nodes[i - 1].flat) == flat->x)
            join(nodes, i - 1, i, 1);
        while (is_behind(&nodes[first_above].flat, flat))
            first_above++;
        for (size_t k = first_above; nodes[k].flat.y < flat->y && nodes[k].flat.x <= end_of(flat);
             k++)
            join(nodes, k, i, touching_pairs(&nodes[k].flat, flat));
    }
}

static wide_uint square(int64_t value)
{
    const wide_uint size = (uint64_t)(value < 0 ? -value : value);
    return size * size;
}

/* Lets a flat's pixel nearest to the centroid stand for the plateau, if none before was as near.
 * Distances are multiplied by the number of pixels, so that ties are exact. */
static void propose_nearest(const fm_flat *flat, node *root)
{
    const int64_t middle = (2 * root->sum_x + root->pixels - 1) / (2 * root->pixels);
    const int64_t x = middle < flat->x        ? flat->x
                      : middle < end_of(flat) ? middle
                                              : end_of(flat) - 1;
    const wide_uint distance =
        square(root->pixels * x - root->sum_x) + square(root->pixels * flat->y - root->sum_y);
    if (distance < root->nearest_distance) {
        root->nearest_distance = distance;
        root->nearest_x = (uint32_t)x;
        root->nearest_y = flat->y;
    }
}

static node *sorted_nodes(const fm_scout *scout, fm_settling *settling)
{
    const size_t count = scout->flats.count;
    node *nodes = fm_scratch_room(&settling->nodes, count, sizeof *nodes);
    if (!nodes || !FM_RESERVE(settling->order, count))
        return NULL;
    fm_sort_item *order = settling->order.at;
    for (uint32_t i = 0; i < count; i++)
        order[i] =
            (fm_sort_item){(uint64_t)scout->flats.at[i].y << 32 | scout->flats.at[i].x, i, 0};
    if (!fm_sort(order, count, &settling->spare_order))
        return NULL;
    for (uint32_t i = 0; i < count; i++)
        nodes[i] = node_of(scout->flats.at[order[i].index], i);
    return nodes;
}

bool fm_plateaus_offer(const fm_search *search, fm_scout *scout, fm_settling *settling)
{
    const fm_strided *map = &search->plane.samples;
    const size_t count = scout->flats.count;
    node *nodes = sorted_nodes(scout, settling);
    if (!nodes)
        return false;
    join_touching(nodes, count);
    for (size_t i = 0; i < count; i++)
        propose_nearest(&nodes[i].flat, root_of(nodes, i));

    for (size_t i = 0; i < count; i++) {
        const node *root = &nodes[i];
        const bool is_whole_map = (size_t)root->pixels == map->width * map->height;
        if (root->parent != i || root->open_ends != 0 || is_whole_map)
            continue;
        const fm_candidate candidate = {
            .x = (double)root->sum_x / (double)root->pixels,
            .y = (double)root->sum_y / (double)root->pixels,
            .height = root->flat.height,
            .pixel = (uint32_t)(root->nearest_y * map->width + root->nearest_x)};
        if (!fm_summits_offer(search, candidate, scout))
            return false;
    }
    return true;
}
