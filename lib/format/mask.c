/* Masks, a file for each image: PNG of any kind, and NumPy maps and stacks.
 *
 * A file cannot say what its values mean. Unless the user does, the files decide together: if any
 * has several values, or is a stack, each value is an object; if none has, each connected piece is.
 * Files are read apart, so one with a single value is cut into pieces, which `finish` may rejoin.
 */
#include <inttypes.h>

#include "base/sort.h"
#include "codec/npy.h"
#include "codec/picture.h"
#include "dataset/masks.h"
#include "format/mask_labels.h"
#include "geometry/around.h"

enum {
    SAME_VALUE_AS_LAST = 128, /* An object flag that lasts until `finish`. */
    MANY_PIECES = 5,          /* More than leaves cut one fruit into. */
    SPECK_PIXELS = 3,         /* The mean size of a piece of a blurred edge is less. */
    SEVERAL_SPECKLED = 3
};

static const fm_oddity VOID_PIXELS = {"mask-void", "masks with void pixels (255, or negative)",
                                      "those pixels belong to no object"};
static const fm_oddity SCATTERED = {"mask-scattered", "mask values in many separate pieces",
                                    "each is one object, unless the mask mode is `classes`"};
static const fm_oddity COVERING = {"mask-covering", "objects that cover most of their mask",
                                   "check that the background is 0, black or transparent"};
static const fm_oddity THIN = {"mask-thin", "objects one pixel wide or high",
                               "they are left out, as the MinneApple benchmark does"};

/* What a thread has seen, and its memory. */
typedef struct mask_scratch {
    size_t instances, scattered; /* Values of files that have several, and those in many pieces. */
    FM_VECTOR(uint32_t) piece;
    fm_sort_items order, sort_scratch;
    fm_mask mask;
} mask_scratch;

typedef struct mask_reader {
    const fm_input *input;
    mask_scratch *scratch;
    fm_dataset *dataset;
    uint32_t image;
    const fm_label_layer *layer;
} mask_reader;

static const char *mode_flag(const fm_load_options *options)
{
    return options->predictions ? "--pred-mask-mode" : "--mask-mode";
}

/* Groups the patches by label or by piece, each group in the order of its pixels. */
static bool order_patches(const mask_reader *reader, bool by_piece)
{
    mask_scratch *scratch = reader->scratch;
    const fm_patches *patches = &reader->layer->patches;
    for (uint32_t i = 0; i < patches->count; i++) {
        const uint32_t piece = scratch->piece.at[i];
        scratch->order.at[i] = (fm_sort_item){by_piece ? piece : patches->at[i].value, i, piece};
    }
    scratch->order.count = patches->count;
    return fm_sort(scratch->order.at, patches->count, &scratch->sort_scratch);
}

/* The end of the items that share the key of the one at `first`. */
static size_t group_end(const fm_sort_items *order, size_t first)
{
    size_t end = first + 1;
    while (end < order->count && order->at[end].key == order->at[first].key)
        end++;
    return end;
}

typedef struct label_census {
    size_t labels, scattered, speckled;
} label_census;

/* The patches must be ordered by label. Within one, each new piece has a higher number. */
static label_census take_census(const mask_reader *reader)
{
    const fm_sort_items *order = &reader->scratch->order;
    label_census census = {0};
    for (size_t i = 0; i < order->count; census.labels++) {
        size_t pieces = 0, pixels = 0, unseen = 0;
        for (const size_t end = group_end(order, i); i < end; i++) {
            const fm_run run = reader->layer->patches.at[order->at[i].index].run;
            pixels += run.end - run.start;
            pieces += order->at[i].tag >= unseen;
            unseen = fm_max(unseen, order->at[i].tag + 1);
        }
        census.scattered += pieces >= MANY_PIECES;
        census.speckled += pixels < SPECK_PIXELS * pieces;
    }
    return census;
}

static uint32_t class_of(const mask_reader *reader, uint64_t label)
{
    if (reader->input->options->mask_mode != FM_MASK_CLASSES)
        return fm_dataset_class_with_id(reader->dataset, 0);
    if (label < FM_LABEL_COLOR)
        return fm_dataset_class_with_id(reader->dataset, (int64_t)label - reader->layer->stacked);

    char name[sizeof "#rrrrggggbbbb"];
    fm_snprintf(name, sizeof name, "#%02x%02x%02x", (uint16_t)(label >> 32),
                (uint16_t)(label >> 16), (uint16_t)label);
    return fm_dataset_class_with_name(reader->dataset, fm_span_of(name));
}

/* Adds the scratch's mask. */
static bool add_object(const mask_reader *reader, uint64_t label, uint8_t flags)
{
    fm_dataset *dataset = reader->dataset;
    const fm_mask *mask = &reader->scratch->mask;
    const fm_extent extent = fm_mask_extent(reader->input->context, mask);
    if (extent.area > mask->width * mask->height / 2)
        fm_tally_add(&dataset->oddities, &COVERING, fm_input_place(reader->input, 0), 1);

    fm_object object = fm_object_of(reader->image, class_of(reader, label), extent.box);
    object.area = extent.area;
    object.flags = flags;
    return object.class_index != FM_NONE &&
           fm_dataset_push_mask(dataset, dataset->objects.count, mask, 0, 0) &&
           fm_dataset_push(dataset, &object);
}

/* An object for each group of the ordered patches; all but the first get `later_flags`. */
static bool add_objects(const mask_reader *reader, uint8_t later_flags)
{
    const fm_sort_items *order = &reader->scratch->order;
    const fm_patch *patches = reader->layer->patches.at;
    fm_mask *mask = &reader->scratch->mask;
    for (size_t first = 0, end; first < order->count; first = end) {
        end = group_end(order, first);
        *mask = (fm_mask){mask->at, 0, mask->capacity, reader->layer->width, reader->layer->height};
        if (!FM_RESERVE(*mask, end - first))
            return false;
        for (size_t i = first; i < end; i++) {
            const fm_run run = patches[order->at[i].index].run;
            fm_mask_add(mask, run.start, run.end);
        }
        if (!add_object(reader, patches[order->at[first].index].value, first ? later_flags : 0))
            return false;
    }
    return true;
}

static fm_status add_pieces(const mask_reader *reader, uint8_t later_flags, fm_error *err)
{
    return fm_allocated(order_patches(reader, true) && add_objects(reader, later_flags), err);
}

static fm_status add_unexplained(const mask_reader *reader, fm_error *err)
{
    const fm_place place = fm_input_place(reader->input, 0);
    const label_census census = take_census(reader);
    if (census.labels <= 1 && !reader->layer->stacked)
        return add_pieces(reader, SAME_VALUE_AS_LAST, err);
    if (census.speckled >= SEVERAL_SPECKLED && census.speckled > census.labels / 2)
        return fm_refuse(err, place,
                         "%zu of its %zu values are only specks, as in a photograph, a heatmap or "
                         "a smoothed mask; read a heatmap with --sigma, save a mask without "
                         "smoothing, or give %s binary to take all that is not 0",
                         census.speckled, census.labels, mode_flag(reader->input->options));

    reader->scratch->instances += census.labels;
    if (census.scattered > 0 && !reader->layer->stacked) {
        reader->scratch->scattered += census.scattered;
        fm_tally_add(&reader->dataset->oddities, &SCATTERED, place, census.scattered);
    }
    return fm_allocated(add_objects(reader, 0), err);
}

static fm_status take_layer(void *user, fm_label_layer *layer, fm_error *err)
{
    mask_reader *reader = user;
    mask_scratch *scratch = reader->scratch;
    const fm_load_options *options = reader->input->options;
    const size_t count = layer->patches.count;
    reader->layer = layer;
    reader->dataset->images.at[reader->image].width = layer->width;
    reader->dataset->images.at[reader->image].height = layer->height;
    if (layer->had_void)
        fm_tally_add(&reader->dataset->oddities, &VOID_PIXELS, fm_input_place(reader->input, 0), 1);
    if (!FM_RESERVE(scratch->piece, count) || !FM_RESERVE(scratch->order, count))
        return fm_fail_memory(err);

    for (size_t i = 0; options->mask_mode == FM_MASK_BINARY && i < count; i++)
        layer->patches.at[i].value = 1;
    fm_patches_connect(layer->patches.at, count, layer->height, options->connectivity != 4,
                       scratch->piece.at);
    if (options->mask_mode == FM_MASK_BINARY || options->mask_mode == FM_MASK_CLASSES)
        return add_pieces(reader, 0, err);

    FM_TRY(fm_allocated(order_patches(reader, false), err));
    if (options->mask_mode == FM_MASK_INSTANCES)
        return fm_allocated(add_objects(reader, 0), err);
    return add_unexplained(reader, err);
}

static fm_status read_mask(fm_input *input, fm_dataset *dataset, fm_error *err)
{
    mask_reader reader = {input, input->scratch, dataset, fm_input_image(input, dataset), NULL};
    FM_TRY(fm_allocated(reader.image != FM_NONE, err));
    dataset->traits |= FM_TRAIT_LAYOUT_NAMED;
    if (input->options->mask_mode != FM_MASK_CLASSES)
        dataset->traits |= FM_TRAIT_ONE_UNNAMED_CLASS;
    return fm_mask_file_layers(input, take_layer, &reader, err);
}

/* ---- Finishing. Each object has one shape, until these merge and drop objects. */

static void rejoin_pieces(fm_dataset *dataset)
{
    fm_objects *objects = &dataset->objects;
    size_t kept = 0;
    for (size_t i = 0; i < objects->count; i++) {
        if (fm_objects_flags(objects, i) & SAME_VALUE_AS_LAST) {
            objects->box[kept - 1] = fm_box_around_both(objects->box[kept - 1], objects->box[i]);
            objects->area[kept - 1] += objects->area[i];
        } else {
            fm_objects_move(objects, kept++, i);
        }
        dataset->shapes.at[i].object = (uint32_t)kept - 1;
    }
    objects->count = kept;
}

/* That benchmark's boxes run from the first pixel's index to the last one's. */
static void shrink_to_minneapple_boxes(fm_dataset *dataset)
{
    fm_objects *objects = &dataset->objects;
    size_t kept = 0, kept_shapes = 0;
    for (size_t i = 0, shape = 0; i < objects->count; i++) {
        fm_box *box = &objects->box[i];
        *box = (fm_box){box->x, box->y, box->w - 1, box->h - 1};
        objects->area[i] = box->w * box->h;
        const bool thin = objects->area[i] == 0;
        for (; shape < dataset->shapes.count && dataset->shapes.at[shape].object == i; shape++) {
            dataset->shapes.at[kept_shapes] = dataset->shapes.at[shape];
            dataset->shapes.at[kept_shapes].object = (uint32_t)kept;
            kept_shapes += !thin;
        }
        fm_label room;
        if (thin)
            fm_tally_add(&dataset->oddities, &THIN,
                         (fm_place){fm_dataset_image_label(dataset, objects->image[i], &room), 0},
                         1);
        else
            fm_objects_move(objects, kept++, i);
    }
    objects->count = kept;
    dataset->shapes.count = kept_shapes;
}

/* Objects that reach all four sides of their image and cover most of it, as a background does. */
static size_t count_backdrops(const fm_dataset *dataset)
{
    size_t count = 0;
    for (size_t i = 0; i < dataset->objects.count; i++) {
        const fm_object object = fm_dataset_object(dataset, i);
        const fm_image *image = &dataset->images.at[object.image];
        count += object.box.w == image->width && object.box.h == image->height &&
                 2 * object.area > object.box.w * object.box.h;
    }
    return count;
}

static fm_status settle_meaning(const fm_loaded *loaded, fm_dataset *dataset, fm_error *err)
{
    const char *source = fm_dataset_source(dataset);
    const mask_scratch *scratches = loaded->scratches;
    size_t instances = 0, scattered = 0;
    for (size_t i = 0; i < loaded->workers; i++) {
        instances += scratches[i].instances;
        scattered += scratches[i].scattered;
    }

    const char *flag = mode_flag(loaded->options);
    if (count_backdrops(dataset) > dataset->images.count / 2)
        return fm_refuse(err, ((fm_place){source, 0}),
                         "one object fills most of the masks, so their background may not be 0; "
                         "make it 0, black or transparent, or give %s if the object is real",
                         flag);
    if (scattered > instances / 2)
        return fm_refuse(err, ((fm_place){source, 0}),
                         "%zu of the %zu values lie in many separate pieces, so they may be "
                         "classes and not objects; give %s classes or instances, or for a heatmap "
                         "--sigma",
                         scattered, instances, flag);
    if (instances == 0)
        return fm_context_add_note(loaded->context, err, "mask-mode",
                                   "%s: read as binary masks: each %d-connected piece is an "
                                   "object, so fruit that touch count as one (%s binary)",
                                   source, loaded->options->connectivity == 4 ? 4 : 8, flag);
    rejoin_pieces(dataset);
    return fm_context_add_note(loaded->context, err, "mask-mode",
                               "%s: read as instance masks: each value or layer is one object; "
                               "if they are classes, give %s classes",
                               source, flag);
}

/* A picture that cannot be measured gives no reason to doubt its mask. */
static fm_status check_size(const fm_context *context, const fm_dataset *dataset,
                            const fm_image *image, fm_error *err)
{
    const char *picture = fm_dataset_text(dataset, image->path);
    uint32_t width, height;
    if (image->path == FM_NO_TEXT)
        return FM_OK;
    const fm_status measured = fm_picture_size(context, picture, &width, &height, NULL);
    if (measured != FM_OK || (width == image->width && height == image->height))
        return fm_allocated(measured != FM_ERROR_MEMORY, err);
    return fm_refuse(err, ((fm_place){picture, 0}),
                     "the picture is %" PRIu32 " x %" PRIu32 ", but its mask is %" PRIu32
                     " x %" PRIu32 "; %s",
                     width, height, image->width, image->height,
                     width == image->height && height == image->width
                         ? "turn the mask as the picture's EXIF orientation says"
                         : "resize the mask, to the nearest pixel");
}

static fm_status finish(const fm_loaded *loaded, fm_dataset *dataset, fm_error *err)
{
    for (size_t i = 0; i < dataset->images.count; i++)
        FM_TRY(check_size(loaded->context, dataset, &dataset->images.at[i], err));
    if (loaded->options->mask_mode == FM_MASK_AUTO)
        FM_TRY(settle_meaning(loaded, dataset, err));
    if (dataset->objects.flags)
        memset(dataset->objects.flags, 0, dataset->objects.count);
    if (loaded->options->minneapple_boxes)
        shrink_to_minneapple_boxes(dataset);
    return FM_OK;
}

static fm_confidence recognize(const fm_file_sample *sample)
{
    if (sample->options->heatmap)
        return FM_FOREIGN;
    if (fm_is_npy(sample->bytes) || fm_is_npz(sample->bytes))
        return FM_LIKELY;
    return fm_is_png(sample->bytes) || fm_is_jpeg(sample->bytes) ? FM_POSSIBLE : FM_FOREIGN;
}

static void release_scratch(void *memory)
{
    mask_scratch *scratch = memory;
    fm_free(scratch->piece.at);
    fm_free(scratch->order.at);
    fm_free(scratch->sort_scratch.at);
    fm_free(scratch->mask.at);
}

const fm_format fm_format_mask = {
    .name = "mask",
    .summary = "instance, class or binary masks as PNG or NumPy arrays, a file an image",
    .extensions = "png npy npz",
    .files = FM_FILE_FOR_IMAGE,
    .binary = true,
    .streams = true,
    .recognize = recognize,
    .read = read_mask,
    .finish = finish,
    .scratch_size = sizeof(mask_scratch),
    .release_scratch = release_scratch,
};
