#include "format/mask_labels.h"

#include "base/element.h"
#include "codec/npy.h"
#include "codec/picture.h"

enum { VOID_VALUE = 255, PIECE_ELEMENTS = 4096 };

#define MOST_LABEL ((double)(FM_LABEL_COLOR - 1))

typedef struct mask_file {
    const fm_input *input;
    fm_layer_fn *take;
    void *user;
    fm_label_layer layer;
} mask_file;

static fm_status set_size(mask_file *file, size_t width, size_t height, fm_error *err)
{
    fm_mask frame = {0};
    const fm_status status =
        fm_mask_start(file->input->context, &frame, (uint32_t)fm_min(width, UINT32_MAX),
                      (uint32_t)fm_min(height, UINT32_MAX), err);
    if (status != FM_OK)
        fm_error_locate(err, fm_input_place(file->input, 0));
    file->layer.width = frame.width;
    file->layer.height = frame.height;
    return status;
}

/* True if there were any. */
static bool drop_label(fm_patches *patches, uint64_t label)
{
    const size_t before = patches->count;
    patches->count = 0;
    for (size_t i = 0; i < before; i++) {
        if (patches->at[i].value != label)
            patches->at[patches->count++] = patches->at[i];
    }
    return patches->count < before;
}

/* Pascal VOC and its followers mark pixels to leave out with 255. It is an object like any other
 * where it is alone, as in a binary mask, or is the top of a spread of greys such as 85, 170, 255.
 */
static bool has_void(const fm_patches *patches, bool indexed)
{
    enum { MOST_FIRST_ID = 31 };
    uint64_t lowest = UINT64_MAX, highest = 0;
    for (size_t i = 0; i < patches->count; i++) {
        const uint64_t label = patches->at[i].value;
        lowest = label < lowest ? label : lowest;
        highest = label > highest && label != VOID_VALUE ? label : highest;
    }
    return highest > 0 && (indexed || (lowest <= MOST_FIRST_ID && highest < VOID_VALUE / 2));
}

static fm_status hand_over_map(mask_file *file, bool indexed, fm_error *err)
{
    fm_label_layer *layer = &file->layer;
    drop_label(&layer->patches, 0);
    const bool all_count = file->input->options->mask_mode == FM_MASK_BINARY && !indexed;
    if (!all_count && has_void(&layer->patches, indexed))
        layer->had_void |= drop_label(&layer->patches, VOID_VALUE);
    return file->take(file->user, layer, err);
}

/* ---- PNG */

typedef struct pixel {
    uint64_t label;
    bool visible;
} pixel;

static pixel pixel_of(const fm_picture *picture, uint64_t cell)
{
    uint16_t wide[4];
    memcpy(wide, &cell, sizeof wide);
    uint64_t sample[4] = {0};
    for (size_t i = 0; i < picture->channels; i++)
        sample[i] = (uint64_t)fm_element(picture->type, wide, i);

    const bool grey = picture->channels < 3 || (sample[0] == sample[1] && sample[1] == sample[2]);
    const bool has_alpha = picture->channels % 2 == 0;
    return (pixel){grey ? sample[0]
                        : FM_LABEL_COLOR | sample[0] << 32 | sample[1] << 16 | sample[2],
                   !has_alpha || sample[picture->channels - 1] > 0};
}

/* Black shapes on a transparent ground. */
static bool is_stencil(const fm_picture *picture, const fm_patches *patches)
{
    uint64_t visible = 0;
    for (size_t i = 0; i < patches->count; i++) {
        const pixel found = pixel_of(picture, patches->at[i].value);
        if (found.visible && found.label > 0)
            return false;
        visible += found.visible ? patches->at[i].run.end - patches->at[i].run.start : 0;
    }
    return visible < (uint64_t)picture->width * picture->height;
}

static fm_status label_picture(mask_file *file, const fm_png_values *samples, fm_error *err)
{
    const fm_picture *picture = &samples->picture;
    const size_t cell = picture->channels * fm_type_size(picture->type);
    const fm_grid grid = {picture->pixels,      picture->width, picture->height, cell, cell,
                          cell * picture->width};
    fm_patches *patches = &file->layer.patches;
    FM_TRY(set_size(file, grid.width, grid.height, err));
    FM_TRY(fm_allocated(fm_grid_patches(&grid, patches), err));

    const bool stencil = is_stencil(picture, patches);
    for (size_t i = 0; i < patches->count; i++) {
        const pixel found = pixel_of(picture, patches->at[i].value);
        patches->at[i].value = found.visible ? found.label + stencil : 0;
    }
    return hand_over_map(file, samples->indexed, err);
}

static fm_status read_png(mask_file *file, fm_error *err)
{
    fm_png_values samples;
    FM_TRY(fm_png_samples(file->input->context, file->input->source, &samples, err));
    const fm_status status = label_picture(file, &samples, err);
    fm_free(samples.picture.pixels);
    return status;
}

/* ---- Arrays */

static fm_status check_label(const mask_file *file, double value, fm_error *err)
{
    if (value == floor(value) && fabs(value) <= MOST_LABEL)
        return FM_OK;
    return fm_refuse(err, fm_input_place(file->input, 0),
                     "the array holds %g, but a mask holds whole numbers; read a heatmap with "
                     "--sigma, or threshold soft masks before saving them",
                     value);
}

/* Negative numbers are void, as in Labelme's arrays. */
static fm_status label_elements(mask_file *file, fm_type type, fm_error *err)
{
    fm_patches *patches = &file->layer.patches;
    for (size_t i = 0; i < patches->count; i++) {
        union {
            uint64_t cell;
            double f64;
            float f32;
            uint32_t u32;
            uint16_t u16;
        } element = {patches->at[i].value};
        const double value = fm_element(type, &element, 0);
        FM_TRY(check_label(file, value, err));
        file->layer.had_void |= value < 0;
        patches->at[i].value = value > 0 ? (uint64_t)value : 0;
    }
    return FM_OK;
}

/* In elements. */
static size_t stride_of(const fm_npy_reader *reader, size_t axis)
{
    size_t stride = 1;
    for (size_t other = 0; other < reader->array.rank; other++) {
        if (reader->fortran_order ? other < axis : other > axis)
            stride *= reader->array.shape[other];
    }
    return stride;
}

/* The grid whose rows and columns are two axes in a row. */
static fm_grid grid_of(const fm_npy_reader *reader, size_t y_axis, const void *cells, size_t size)
{
    return (fm_grid){
        cells, (uint32_t)reader->array.shape[y_axis + 1], (uint32_t)reader->array.shape[y_axis],
        size,  size * stride_of(reader, y_axis + 1),      size * stride_of(reader, y_axis)};
}

static fm_status read_map(mask_file *file, fm_npy_reader *reader, void **cells, fm_error *err)
{
    const fm_ndarray *array = &reader->array;
    FM_TRY(set_size(file, array->shape[1], array->shape[0], err));
    *cells = fm_alloc(array->count, fm_type_size(array->type));
    FM_TRY(fm_allocated(*cells != NULL, err));
    FM_TRY(fm_npy_next(reader, *cells, array->count, err));

    const fm_grid grid = grid_of(reader, 0, *cells, fm_type_size(array->type));
    FM_TRY(fm_allocated(fm_grid_patches(&grid, &file->layer.patches), err));
    FM_TRY(label_elements(file, array->type, err));
    return hand_over_map(file, false, err);
}

/* Whether a stack is (masks, height, width), and not (height, width, masks). */
static fm_status find_masks_first(const mask_file *file, const fm_ndarray *array, bool *first,
                                  fm_error *err)
{
    const size_t *shape = array->shape;
    const uint32_t *size = file->input->options->image_size;
    const bool fits_first = shape[1] == size[1] && shape[2] == size[0];
    const bool fits_last = shape[0] == size[1] && shape[1] == size[0];
    const bool square_first = shape[1] == shape[2], square_last = shape[0] == shape[1];

    fm_shape_text text;
    if (fits_first != fits_last)
        *first = fits_first;
    else if (square_first != square_last && fm_min(shape[0], shape[2]) > 0)
        *first = square_first;
    else if (2 * fm_min(shape[0], shape[2]) < fm_min(shape[1], fm_max(shape[0], shape[2])))
        *first = shape[0] < shape[2];
    else
        return fm_refuse(err, fm_input_place(file->input, 0),
                         "the shape %s does not tell whether the first or the last axis counts "
                         "the masks; give --image-size",
                         fm_ndarray_shape_text(array, &text));
    return FM_OK;
}

/* A byte for each element: a stack of float64 is eight times the size. */
static fm_status read_flags(const mask_file *file, fm_npy_reader *reader, uint8_t *flags,
                            fm_error *err)
{
    double piece[PIECE_ELEMENTS], inside = 0;
    for (size_t done = 0; done < reader->array.count; done += PIECE_ELEMENTS) {
        const size_t count = fm_min(reader->array.count - done, PIECE_ELEMENTS);
        FM_TRY(fm_npy_next(reader, piece, count, err));
        for (size_t i = 0; i < count; i++) {
            const double value = fm_element(reader->array.type, piece, i);
            flags[done + i] = value != 0;
            if (value == 0 || value == inside)
                continue;
            FM_TRY(check_label(file, value, err));
            if (inside != 0)
                return fm_refuse(err, fm_input_place(file->input, 0),
                                 "a stack of masks holds 0 and one other value, but this has %g "
                                 "and %g; save each map of labels in a file of its own",
                                 inside, value);
            inside = value;
        }
    }
    return FM_OK;
}

static fm_status read_stack(mask_file *file, fm_npy_reader *reader, void **cells, fm_error *err)
{
    bool masks_first;
    FM_TRY(find_masks_first(file, &reader->array, &masks_first, err));
    const size_t *shape = reader->array.shape;
    const size_t y_axis = masks_first ? 1 : 0, mask_axis = masks_first ? 0 : 2;
    FM_TRY(set_size(file, shape[y_axis + 1], shape[y_axis], err));
    if (reader->array.count == 0)
        return file->take(file->user, &file->layer, err);

    uint8_t *flags = *cells = fm_alloc(reader->array.count, 1);
    FM_TRY(fm_allocated(flags != NULL, err));
    FM_TRY(read_flags(file, reader, flags, err));

    fm_label_layer *layer = &file->layer;
    layer->stacked = true;
    for (; layer->index < shape[mask_axis]; layer->index++) {
        const uint8_t *corner = flags + layer->index * stride_of(reader, mask_axis);
        const fm_grid grid = grid_of(reader, y_axis, corner, 1);
        FM_TRY(fm_allocated(fm_grid_patches(&grid, &layer->patches), err));
        for (size_t i = 0; i < layer->patches.count; i++)
            layer->patches.at[i].value = layer->index + 1;
        FM_TRY(file->take(file->user, layer, err));
    }
    return FM_OK;
}

static fm_status read_array(mask_file *file, fm_error *err)
{
    const fm_input *input = file->input;
    fm_npy_reader reader;
    FM_TRY(fm_npy_open(input->context, input->source, input->options->array, &reader, err));
    fm_ndarray_squeeze(&reader.array);

    void *cells = NULL;
    fm_shape_text text;
    fm_status status;
    if (reader.array.rank == 2)
        status = read_map(file, &reader, &cells, err);
    else if (reader.array.rank == 3)
        status = read_stack(file, &reader, &cells, err);
    else
        status = fm_refuse(err, fm_input_place(input, 0),
                           "an array of shape %s is neither a map of labels nor a stack of masks; "
                           "save one image to a file",
                           fm_ndarray_shape_text(&reader.array, &text));
    fm_free(cells);
    fm_npy_close(&reader);
    return status;
}

fm_status fm_mask_file_layers(const fm_input *input, fm_layer_fn *take, void *user, fm_error *err)
{
    char start[FM_PICTURE_SIGNATURE_BYTES];
    FM_TRY(fm_source_read(input->source, 0, start, sizeof start, err));
    const fm_span head = {start, sizeof start};
    if (fm_is_jpeg(head))
        return fm_refuse(err, fm_input_place(input, 0),
                         "a JPEG cannot be a mask, because its compression changes the values; "
                         "save masks as PNG");

    mask_file file = {.input = input, .take = take, .user = user};
    const fm_status status = fm_is_png(head) ? read_png(&file, err) : read_array(&file, err);
    fm_free(file.layer.patches.at);
    return status;
}
