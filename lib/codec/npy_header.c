#include "codec/npy_header.h"

#include "base/element.h"
#include "base/memory.h"

#define NATIVE_ORDER (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? '<' : '>')

static const char *const TYPE_CODES[] = {
    [FM_FLOAT64] = "f8", [FM_FLOAT32] = "f4", [FM_FLOAT16] = "f2", [FM_INT64] = "i8",
    [FM_INT32] = "i4",   [FM_INT16] = "i2",   [FM_INT8] = "i1",    [FM_UINT64] = "u8",
    [FM_UINT32] = "u4",  [FM_UINT16] = "u2",  [FM_UINT8] = "u1",   [FM_BOOL] = "b1",
};

/* ---- Tokens. Each call takes one off the front of the text, if it is there. */

static void skip(fm_span *text, size_t length)
{
    *text = fm_span_after(*text, length);
}

static bool take(fm_span *text, const char *token)
{
    *text = fm_span_trim(*text);
    const bool found = fm_span_starts_with(*text, token);
    skip(text, found ? strlen(token) : 0);
    return found;
}

static bool take_string(fm_span *text, fm_span *string)
{
    if (!take(text, "'") && !take(text, "\""))
        return false;
    const char *end = memchr(text->at, text->at[-1], text->length);
    if (!end)
        return false;
    *string = (fm_span){text->at, (size_t)(end - text->at)};
    skip(text, string->length + 1);
    return true;
}

static bool take_length(fm_span *text, size_t *length)
{
    *text = fm_span_trim(*text);
    const char *start = text->at;
    for (*length = 0; text->length > 0 && fm_is_digit(*text->at); skip(text, 1)) {
        if (__builtin_mul_overflow(*length, 10, length) ||
            __builtin_add_overflow(*length, *text->at - '0', length))
            return false;
    }
    const bool found = text->at != start;
    take(text, "L"); /* Python 2's long. */
    return found;
}

static bool take_shape(fm_span *text, fm_ndarray *array)
{
    if (!take(text, "("))
        return false;
    for (array->rank = 0; !take(text, ")"); take(text, ",")) {
        if (array->rank == FM_NPY_MOST_AXES || !take_length(text, &array->shape[array->rank++]))
            return false;
    }
    return true;
}

static bool take_truth(fm_span *text, bool *truth)
{
    *truth = take(text, "True");
    return *truth || take(text, "False");
}

/* ---- The dict */

static fm_status take_type(fm_span *text, fm_npy_reader *reader, fm_error *err)
{
    const fm_place place = {reader->source->name, 0};
    fm_span code;
    if (!take_string(text, &code))
        return fm_refuse(err, place, "the array holds records; save one field of it, as numbers");

    reader->swapped = take(&code, NATIVE_ORDER == '<' ? ">" : "<");
    if (code.length > 0 && strchr("<>|=", *code.at))
        skip(&code, 1);
    for (size_t type = 0; type < FM_LENGTH(TYPE_CODES); type++) {
        reader->array.type = (fm_type)type;
        if (fm_span_is(code, TYPE_CODES[type]))
            return FM_OK;
    }
    if (take(&code, "O"))
        return fm_refuse(err, place,
                         "the array holds Python objects, which are a pickle and are never run; "
                         "save an array of numbers");
    return fm_refuse(err, place,
                     "the array's type \"%.*s\" is not a boolean, an integer or a float of up to "
                     "64 bits; convert it with astype()",
                     FM_QUOTE(code));
}

static bool count_elements(fm_ndarray *array)
{
    array->count = 1;
    for (size_t axis = 0; axis < array->rank; axis++) {
        if (__builtin_mul_overflow(array->count, array->shape[axis], &array->count))
            return false;
    }
    return array->count <= SIZE_MAX / fm_type_size(array->type);
}

fm_status fm_npy_parse_header(fm_span header, fm_npy_reader *reader, fm_error *err)
{
    bool has_type = false, has_order = false, has_shape = false;
    bool sound = take(&header, "{");
    for (fm_span key; sound && !take(&header, "}"); take(&header, ",")) {
        sound = take_string(&header, &key) && take(&header, ":");
        if (sound && fm_span_is(key, "descr")) {
            FM_TRY(take_type(&header, reader, err));
            has_type = true;
        } else if (sound && fm_span_is(key, "fortran_order")) {
            sound = has_order = take_truth(&header, &reader->fortran_order);
        } else {
            sound = has_shape =
                sound && fm_span_is(key, "shape") && take_shape(&header, &reader->array);
        }
    }
    if (sound && has_type && has_order && has_shape && count_elements(&reader->array))
        return FM_OK;
    return fm_refuse(err, ((fm_place){reader->source->name, 0}),
                     "the .npy header is damaged, or has more than %d axes; save the array again "
                     "with numpy.save",
                     FM_NPY_MOST_AXES);
}

const char *fm_ndarray_shape_text(const fm_ndarray *array, fm_shape_text *room)
{
    size_t length = fm_snprintf(room->at, sizeof room->at, "(");
    for (size_t axis = 0; axis < array->rank; axis++)
        length += fm_snprintf(room->at + length, sizeof room->at - length, "%s%zu",
                              axis ? ", " : "", array->shape[axis]);
    fm_snprintf(room->at + length, sizeof room->at - length, "%s)", array->rank == 1 ? "," : "");
    return room->at;
}

void fm_npy_put_header(const fm_ndarray *array, fm_buffer *header)
{
    fm_shape_text shape;
    fm_buffer_printf(header, "{'descr': '%c%s', 'fortran_order': False, 'shape': %s, }",
                     fm_type_size(array->type) == 1 ? '|' : NATIVE_ORDER, TYPE_CODES[array->type],
                     fm_ndarray_shape_text(array, &shape));
}
