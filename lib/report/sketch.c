#include "report/sketch.h"

#include <math.h>

#include "report/font.h"

/* A line's width is a share of the fruit's size, between two shares of the photo's longer side. */
#define LINES_IN_A_FRUIT 14.0
#define FEWEST_LINES_IN_A_SIDE 300.0
#define MOST_LINES_IN_A_SIDE 600.0
#define THINNEST_LINE 1.25
#define SYMBOL_RADIUS 3.5 /* In lines. */
#define PIXELS_PER_LABEL_DOT 700.0
#define WHITE 0xFFFFFF

enum { RING_SIDES = 16, CAPTION_CELLS = 48, KEY_CELLS = 3, STRIP_DOTS = 15 };

const fm_ink_style fm_ink_styles[FM_INKS] = {
    [FM_INK_IGNORED] = {0xC8C8C8, 0.5, 1, 0},
    [FM_INK_HIT] = {0x3DB8FF, 1, 1, 0},
    [FM_INK_MISS] = {0xFFF04D, 1.5, 0.6, 2.6},
    [FM_INK_FALSE] = {0xFF7A1A, 1.5, 3.5, 2.7},
};

static double longer_side(const fm_sketch *sketch)
{
    return fmax(sketch->photo.width, sketch->photo.height);
}

void fm_sketch_start(fm_sketch *sketch, fm_picture photo, double fruit_size)
{
    *sketch = (fm_sketch){.photo = photo, .width = photo.width, .height = photo.height};
    const double side = longer_side(sketch);
    const double line = fmin(fruit_size / LINES_IN_A_FRUIT, side / FEWEST_LINES_IN_A_SIDE);
    sketch->line = fmax(fmax(line, side / MOST_LINES_IN_A_SIDE), THINNEST_LINE);
}

void fm_sketch_release(fm_sketch *sketch)
{
    fm_free(sketch->photo.pixels);
    fm_free(sketch->strokes.at);
    fm_free(sketch->points.at);
    fm_free(sketch->inscriptions.at);
    fm_buffer_release(&sketch->text);
    *sketch = (fm_sketch){0};
}

static void start_stroke(fm_sketch *sketch, fm_ink ink, bool solid)
{
    if (!FM_PUSH(sketch->strokes, (fm_stroke){ink, solid, sketch->points.count, 0}))
        sketch->text.failed = true;
}

static void add_point(fm_sketch *sketch, double x, double y)
{
    const fm_xy point = {fmin(fmax(x, 0), sketch->width), fmin(fmax(y, 0), sketch->height)};
    if (!sketch->text.failed && FM_PUSH(sketch->points, point))
        sketch->strokes.at[sketch->strokes.count - 1].count++;
    else
        sketch->text.failed = true;
}

static void add_rectangle(fm_sketch *sketch, fm_ink ink, bool solid, fm_box box)
{
    start_stroke(sketch, ink, solid);
    add_point(sketch, box.x, box.y);
    add_point(sketch, box.x + box.w, box.y);
    add_point(sketch, box.x + box.w, box.y + box.h);
    add_point(sketch, box.x, box.y + box.h);
    add_point(sketch, box.x, box.y);
}

void fm_sketch_add_box(fm_sketch *sketch, fm_ink ink, fm_box box)
{
    add_rectangle(sketch, ink, false, box);
}

void fm_sketch_add_ring(fm_sketch *sketch, fm_ink ink, const double *xy, size_t numbers,
                        fm_xy scale)
{
    start_stroke(sketch, ink, false);
    for (size_t i = 0; numbers > 0 && i <= numbers; i += 2)
        add_point(sketch, xy[i % numbers] * scale.x, xy[i % numbers + 1] * scale.y);
}

static void add_symbol(fm_sketch *sketch, fm_ink ink, fm_xy at, double radius)
{
    if (ink == FM_INK_MISS) {
        add_rectangle(sketch, ink, true,
                      (fm_box){at.x - radius, at.y - radius, 2 * radius, 2 * radius});
    } else if (ink == FM_INK_FALSE) {
        for (int slant = -1; slant <= 1; slant += 2) {
            start_stroke(sketch, ink, true);
            add_point(sketch, at.x - radius, at.y - slant * radius);
            add_point(sketch, at.x + radius, at.y + slant * radius);
        }
    } else {
        start_stroke(sketch, ink, true);
        for (int i = 0; i <= RING_SIDES; i++) {
            const double angle = 2 * M_PI * i / RING_SIDES;
            add_point(sketch, at.x + radius * cos(angle), at.y + radius * sin(angle));
        }
    }
}

void fm_sketch_add_center(fm_sketch *sketch, fm_ink ink, fm_xy center)
{
    add_symbol(sketch, ink, center, SYMBOL_RADIUS * sketch->line);
}

static fm_inscription inscription_of(const char *text, unsigned scale, fm_colour colour)
{
    const fm_box box = {0, 0, (double)fm_font_width(text) * scale,
                        (double)FM_FONT_CELL_HEIGHT * scale};
    return (fm_inscription){.box = box, .scale = scale, .colour = colour};
}

static void inscribe(fm_sketch *sketch, fm_inscription words, const char *text)
{
    words.text = sketch->text.length;
    fm_buffer_append(&sketch->text, text, strlen(text) + 1);
    if (!FM_PUSH(sketch->inscriptions, words))
        sketch->text.failed = true;
}

static bool is_clear(const fm_sketch *sketch, fm_box box)
{
    for (size_t i = 0; i < sketch->inscriptions.count; i++) {
        const fm_box other = sketch->inscriptions.at[i].box;
        if (box.x < other.x + other.w && other.x < box.x + box.w && box.y < other.y + other.h &&
            other.y < box.y + box.h)
            return false;
    }
    return true;
}

void fm_sketch_add_label(fm_sketch *sketch, fm_ink ink, fm_xy above, const char *text)
{
    const unsigned scale = (unsigned)ceil(longer_side(sketch) / PIXELS_PER_LABEL_DOT);
    fm_inscription words = inscription_of(text, scale, fm_ink_styles[ink].colour);
    words.box.x = floor(fmax(fmin(above.x, sketch->width - words.box.w), 0));
    words.box.y = floor(fmax(fmin(above.y, sketch->height) - words.box.h, 0));
    if (is_clear(sketch, words.box))
        inscribe(sketch, words, text);
}

/* ---- The caption */

typedef struct caption_item {
    fm_ink ink; /* FM_INKS if it has no key. */
    char text[32];
} caption_item;

static caption_item item_of(fm_ink ink, const char *name, double value, int decimals)
{
    caption_item item = {.ink = ink};
    if (isnan(value))
        fm_snprintf(item.text, sizeof item.text, "%s n/a", name);
    else
        fm_snprintf(item.text, sizeof item.text, "%s %.*f", name, decimals, value);
    return item;
}

static size_t item_dots(const caption_item *item)
{
    const size_t cells = item->ink == FM_INKS ? 1 : 1 + KEY_CELLS;
    return cells * FM_FONT_CELL_WIDTH + fm_font_width(item->text);
}

static void add_key(fm_sketch *sketch, fm_ink ink, fm_xy left, double length, bool centers)
{
    if (centers) {
        add_symbol(sketch, ink, (fm_xy){left.x + length / 2, left.y}, length / 4);
        return;
    }
    start_stroke(sketch, ink, false);
    add_point(sketch, left.x, left.y);
    add_point(sketch, left.x + length, left.y);
}

static void add_strip(fm_sketch *sketch, const caption_item *items, size_t count, bool centers)
{
    size_t dots = FM_FONT_CELL_WIDTH;
    for (size_t i = 0; i < count; i++)
        dots += item_dots(&items[i]);
    const size_t usual = (size_t)CAPTION_CELLS * FM_FONT_CELL_WIDTH;
    const unsigned scale =
        (unsigned)fm_max(1, fm_min((sketch->width + usual / 2) / usual, sketch->width / dots));
    const double cell = (double)FM_FONT_CELL_WIDTH * scale;

    fm_xy at = {cell, sketch->height + STRIP_DOTS * scale / 2.0};
    sketch->width = (uint32_t)fm_max(sketch->width, dots * scale);
    sketch->height += STRIP_DOTS * scale;
    for (size_t i = 0; i < count; i++) {
        const double indent = items[i].ink == FM_INKS ? 0 : KEY_CELLS * cell;
        if (indent > 0)
            add_key(sketch, items[i].ink, at, indent - cell / 2, centers);
        fm_inscription words = inscription_of(items[i].text, scale, WHITE);
        words.box.x = at.x + indent;
        words.box.y = at.y - words.box.h / 2;
        inscribe(sketch, words, items[i].text);
        at.x += (double)item_dots(&items[i]) * scale;
    }
}

void fm_sketch_add_caption(fm_sketch *sketch, const fm_image_result *figures, bool centers)
{
    const fm_tallies *tallies = &figures->tallies;
    const caption_item outcomes[] = {
        item_of(FM_INK_HIT, "TP", tallies->tp, 0), item_of(FM_INK_FALSE, "FP", tallies->fp, 0),
        item_of(FM_INK_MISS, "FN", tallies->fn, 0), item_of(FM_INKS, "F1", tallies->f1, 2)};
    const caption_item counts[] = {item_of(FM_INKS, "TRUE", figures->objects, 0),
                                   item_of(FM_INKS, "COUNTED", figures->counted, 1)};
    if (isnan(tallies->tp))
        add_strip(sketch, counts, FM_LENGTH(counts), centers);
    else
        add_strip(sketch, outcomes, FM_LENGTH(outcomes), centers);
}
