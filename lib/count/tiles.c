/* Merging tiles: each detection in its tile's core moves to the photo. */
#include "base/options.h"
#include "count/tiling.h"
#include "dataset/join.h"
#include "kernel/pair.h"

/* Overlaps narrower than more than this share of the fruit are worth a note. */
#define FEW_FRUIT 0.05

enum { ELLIPSE_X, ELLIPSE_Y, ELLIPSE_RADIUS_X, ELLIPSE_RADIUS_Y };

/* From a tile's units to its photo's pixels. */
typedef struct move {
    fm_scale scale;
    double x, y;
} move;

typedef struct merging {
    fm_tiling *tiling;
    fm_tile_grid grid;
    uint32_t *class_of;
    size_t too_large; /* Kept fruit that are wider or taller than their tile's overlaps. */
    size_t stacked;   /* Tiles with another at most a pixel away. */
} merging;

void fm_tile_options_init(fm_tile_options *options, size_t size)
{
    const fm_tile_options defaults = {0};
    fm_options_init(options, size, &defaults, sizeof defaults);
}

/* ---- Moving one object */

static move move_of(const fm_dataset *tiled, const fm_tile *tile)
{
    const fm_image *image = &tiled->images.at[tile->image];
    move it = {{1, 1}, tile->place.x, tile->place.y};
    if (image->flags & FM_IMAGE_NORMALIZED)
        it.scale = (fm_scale){tile->place.w, tile->place.h};
    else if ((tiled->traits & FM_TRAIT_MAPS) && image->width > 0 && image->height > 0)
        it.scale = (fm_scale){tile->place.w / image->width, tile->place.h / image->height};
    return it;
}

static fm_box move_box(fm_box box, move by)
{
    box = fm_box_scaled(box, by.scale);
    return (fm_box){box.x + by.x, box.y + by.y, box.w, box.h};
}

static void move_coordinates(fm_shape_kind kind, double *at, size_t count, move by)
{
    const size_t places = kind == FM_SHAPE_ELLIPSE ? ELLIPSE_RADIUS_X : count;
    for (size_t i = 0; i + 1 < places; i += 2) {
        at[i] = at[i] * by.scale.x + by.x;
        at[i + 1] = at[i + 1] * by.scale.y + by.y;
    }
    if (kind == FM_SHAPE_ELLIPSE) {
        at[ELLIPSE_RADIUS_X] *= by.scale.x;
        at[ELLIPSE_RADIUS_Y] *= by.scale.y;
    }
}

static bool move_shape(fm_dataset *to, const fm_dataset *from, const fm_shape *shape, move by)
{
    const bool has_runs = shape->kind == FM_SHAPE_RUNS || shape->kind == FM_SHAPE_PACKED_RUNS;
    const fm_shape_data it = fm_dataset_shape_at(from, (size_t)(shape - from->shapes.at));
    const void *coordinates = it.polygon ? it.polygon : it.ellipse;
    const void *runs = it.runs ? (const void *)it.runs : it.rle;
    fm_window window = shape->window;
    if (has_runs) {
        window.left += (int32_t)lround(by.x);
        window.top += (int32_t)lround(by.y);
    }
    if (!fm_dataset_push_shape(to, to->objects.count, shape->kind, window,
                               has_runs ? runs : coordinates, shape->count))
        return false;
    if (!has_runs && shape->count > 0)
        move_coordinates(shape->kind, to->coordinates.at + to->coordinates.count - shape->count,
                         shape->count, by);
    return true;
}

static bool move_details(fm_dataset *to, const fm_dataset *from, size_t object, move by)
{
    size_t count;
    bool ok = true;
    const fm_shape *shapes = fm_dataset_shapes_of(from, object, &count);
    for (size_t i = 0; ok && i < count; i++)
        ok = move_shape(to, from, &shapes[i], by);
    const fm_attribute *attributes = fm_dataset_attributes_of(from, object, &count);
    for (size_t i = 0; ok && i < count; i++)
        ok = fm_dataset_push_attribute(to, to->objects.count,
                                       fm_strings_span(&from->strings, attributes[i].key),
                                       fm_strings_span(&from->strings, attributes[i].value));
    return ok;
}

/* ---- Merging */

/* The widest overlap with a tile beside it, and with one above or below; infinite for none. */
static fm_scale overlap_of(const fm_tile_grid *grid)
{
    const fm_box own = grid->visited;
    fm_scale widest = {-1, -1};
    for (size_t i = 0; i < grid->neighbours.count; i++) {
        const fm_box other = grid->neighbours.at[i];
        if (other.x != own.x)
            widest.x = fmax(widest.x, fm_pair_overlap(own.x, own.w, other.x, other.w));
        if (other.y != own.y)
            widest.y = fmax(widest.y, fm_pair_overlap(own.y, own.h, other.y, other.h));
    }
    return (fm_scale){widest.x < 0 ? INFINITY : widest.x, widest.y < 0 ? INFINITY : widest.y};
}

static bool merge_tile(merging *all, const fm_tile *tile)
{
    const fm_dataset *tiled = all->tiling->tiled;
    const fm_grouping *by_image = &tiled->by_image;
    const move by = move_of(tiled, tile);
    const fm_scale overlap = overlap_of(&all->grid);
    for (size_t at = by_image->start[tile->image]; at < by_image->start[tile->image + 1]; at++) {
        const uint32_t index = fm_grouping_at(by_image, at);
        fm_object object = fm_dataset_object(tiled, index);
        const fm_box box = object.box = move_box(object.box, by);
        if (!fm_tile_grid_in_core(&all->grid, box.x + box.w / 2, box.y + box.h / 2))
            continue;

        all->too_large += box.w >= overlap.x || box.h >= overlap.y;
        object.image = tile->photo;
        object.class_index = all->class_of[object.class_index];
        object.area *= by.scale.x * by.scale.y;
        object.track = FM_NO_TRACK;
        if (!move_details(all->tiling->merged, tiled, index, by) ||
            !fm_dataset_push(all->tiling->merged, &object))
            return false;
    }
    return true;
}

/* Tiles on top of each other mean that the numbers taken for pixels are something else. */
static fm_status check_spacing(merging *all, const fm_tile *tile)
{
    const fm_tiling *tiling = all->tiling;
    const fm_box own = tile->place;
    bool stacked = false, same = false;
    for (size_t i = 0; i < all->grid.neighbours.count; i++) {
        const fm_box other = all->grid.neighbours.at[i];
        const bool alike = other.w == own.w && other.h == own.h;
        stacked |= alike && fabs(other.x - own.x) <= 1 && fabs(other.y - own.y) <= 1;
        same |= alike && other.x == own.x && other.y == own.y;
    }
    all->stacked += stacked && own.x + own.y < fmin(own.w, own.h) / 2;

    fm_label room;
    const char *photo = fm_dataset_image_label(tiling->merged, tile->photo, &room);
    if (same)
        return fm_fail(
            tiling->err, FM_ERROR_INPUT,
            "photo \"%s\" has two tiles at %g, %g; check which part of a tile's name, or "
            "which column, names its photo",
            photo, own.x, own.y);
    if (all->stacked > 1)
        return fm_fail(tiling->err, FM_ERROR_INPUT,
                       "the tiles of photo \"%s\" lie a pixel apart, so their numbers are not "
                       "pixels; give offsets in pixels, or use {column} and {row} with --tile-step",
                       photo);
    return FM_OK;
}

static fm_status copy_classes(const merging *all)
{
    const fm_dataset *tiled = all->tiling->tiled;
    fm_dataset *merged = all->tiling->merged;
    for (size_t i = 0; i < tiled->classes.count; i++) {
        all->class_of[i] = fm_dataset_adopt_class(merged, tiled, &tiled->classes.at[i]);
        FM_TRY(fm_allocated(all->class_of[i] != FM_NONE, all->tiling->err));
    }
    merged->format = tiled->format;
    merged->traits = (tiled->traits & ~(uint32_t)FM_TRAIT_MAPS) | FM_TRAIT_LAYOUT_NAMED;
    const fm_span source = fm_strings_span(&tiled->strings, tiled->source);
    return fm_allocated(fm_dataset_set_text(merged, &merged->source, source), all->tiling->err);
}

static fm_status note_overlap(const merging *all)
{
    const size_t kept = all->tiling->merged->objects.count;
    if ((double)all->too_large <= FEW_FRUIT * (double)kept)
        return FM_OK;
    return fm_context_add_note(all->tiling->context, all->tiling->err, "small-overlap",
                               "the tiles overlap by less than the size of %zu of %zu fruit, so "
                               "fruit on a seam may count twice; cut tiles with a wider overlap",
                               all->too_large, kept);
}

static fm_status merge(merging *all)
{
    fm_tiling *tiling = all->tiling;
    FM_TRY(fm_tiling_place(tiling));
    all->class_of = fm_alloc(tiling->tiled->classes.count, sizeof *all->class_of);
    FM_TRY(fm_allocated(
        all->class_of && fm_tile_grid_make(&all->grid, tiling->tiles.at, tiling->tiles.count) &&
            fm_objects_reserve(&tiling->merged->objects, tiling->tiled->objects.count, 0),
        tiling->err));
    FM_TRY(copy_classes(all));

    for (size_t i = 0; i < tiling->tiles.count; i++) {
        const fm_tile *tile = &tiling->tiles.at[i];
        FM_TRY(fm_allocated(fm_tile_grid_visit(&all->grid, i), tiling->err));
        FM_TRY(check_spacing(all, tile));
        FM_TRY(fm_allocated(tile->image == FM_NONE || merge_tile(all, tile), tiling->err));
    }
    FM_TRY(note_overlap(all));
    return fm_dataset_seal(NULL, tiling->merged, tiling->err); /* Its oddities were noted once. */
}

fm_status fm_tiles_merge(fm_context *context, const fm_dataset *tiled,
                         const fm_tile_options *options, fm_dataset **merged, fm_error *err)
{
    fm_tile_options settled = {0};
    fm_options_adopt(&settled, sizeof settled, options);
    *merged = NULL;
    if (!tiled || !tiled->sealed)
        return fm_fail(err, FM_ERROR_ARGUMENT, "the tiles' predictions must be a sealed dataset");
    if (tiled->counts.count > 0)
        return fm_fail(err, FM_ERROR_INPUT,
                       "tiles with only a count, or a density map, cannot be merged, since their "
                       "fruit have no place; list tiles without overlap in a manifest, and give "
                       "--repeated-side sum");

    fm_tiling tiling = {context, tiled, &settled, fm_dataset_new(), {0}, err};
    merging all = {.tiling = &tiling};
    const fm_status status = tiling.merged ? merge(&all) : fm_fail_memory(err);
    fm_free(tiling.tiles.at);
    fm_free(all.class_of);
    fm_tile_grid_release(&all.grid);
    if (status == FM_OK)
        *merged = tiling.merged;
    else
        fm_dataset_free(tiling.merged);
    return status;
}
