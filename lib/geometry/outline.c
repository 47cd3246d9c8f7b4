/* Each strip of a mask has a top, walked rightwards, and a bottom, walked leftwards. On the line
 * between two columns, the mask's boundary runs where exactly one of them is inside: from the first
 * top or bottom of either column to the second, from the third to the fourth, and so on. That links
 * every top and bottom to the next, and the rings follow the links. */
#include "geometry/outline.h"

/* Tops have even indices, and bottoms odd ones. */
typedef struct side {
    uint32_t x, y;
    uint32_t next; /* FM_NONE once it is on a ring. */
} side;

typedef FM_VECTOR(side) side_list;

typedef struct side_range {
    uint32_t first, end;
} side_range;

static bool is_top(uint32_t index)
{
    return index % 2 == 0;
}

static bool list_sides(const fm_mask *mask, side_list *sides)
{
    fm_strip strip;
    for (fm_strips walk = {.mask = mask}; fm_strips_next(&walk, &strip);) {
        if (!FM_PUSH(*sides, (side){strip.x, strip.top, FM_NONE}) ||
            !FM_PUSH(*sides, (side){strip.x, strip.bottom, FM_NONE}))
            return false;
    }
    return true;
}

/* On a tie a top comes first, which joins pixels that meet at a corner. */
static uint32_t take_highest(const side *sides, side_range *left, side_range *right)
{
    if (left->first == left->end || right->first == right->end)
        return left->first == left->end ? right->first++ : left->first++;
    const uint32_t left_y = sides[left->first].y, right_y = sides[right->first].y;
    const bool left_first = left_y == right_y ? is_top(left->first) : left_y < right_y;
    return left_first ? left->first++ : right->first++;
}

static void link_across_line(side *sides, side_range left, side_range right)
{
    while (left.first < left.end || right.first < right.end) {
        const uint32_t upper = take_highest(sides, &left, &right);
        const uint32_t lower = take_highest(sides, &left, &right);
        const bool upper_arrives = is_top(upper) == (upper < left.end);
        sides[upper_arrives ? upper : lower].next = upper_arrives ? lower : upper;
    }
}

static void link_sides(side *sides, uint32_t count)
{
    side_range before = {0, 0};
    while (before.end < count) {
        side_range column = {before.end, before.end};
        const side_range none = column;
        while (column.end < count && sides[column.end].x == sides[column.first].x)
            column.end++;
        if (before.end > 0 && sides[before.first].x + 1 < sides[column.first].x) {
            link_across_line(sides, before, none);
            before = none;
        }
        link_across_line(sides, before, column);
        before = column;
    }
    link_across_line(sides, before, (side_range){count, count});
}

/* A ring's first side is the highest in its leftmost column: a top, unless it is around a hole. */
static bool trace_ring(side *sides, uint32_t first, fm_outline *outline)
{
    fm_ring ring = {.first = outline->xy.count, .hole = !is_top(first)};
    for (uint32_t i = first; sides[i].next != FM_NONE;) {
        const uint32_t next = sides[i].next, x = sides[i].x + is_top(i);
        const double corners[] = {x, sides[i].y, x, sides[next].y};
        if (sides[i].y != sides[next].y && !FM_EXTEND(outline->xy, corners, FM_LENGTH(corners)))
            return false;
        sides[i].next = FM_NONE;
        i = next;
    }
    ring.count = outline->xy.count - ring.first;
    return FM_PUSH(outline->rings, ring);
}

bool fm_mask_outline(const fm_mask *mask, fm_outline *outline)
{
    outline->rings.count = outline->xy.count = 0;
    side_list sides = {0};
    bool ok = list_sides(mask, &sides);
    if (ok)
        link_sides(sides.at, (uint32_t)sides.count);
    for (uint32_t i = 0; ok && i < sides.count; i++)
        ok = sides.at[i].next == FM_NONE || trace_ring(sides.at, i, outline);
    fm_free(sides.at);
    return ok;
}

void fm_outline_release(fm_outline *outline)
{
    fm_free(outline->rings.at);
    fm_free(outline->xy.at);
    *outline = (fm_outline){0};
}
