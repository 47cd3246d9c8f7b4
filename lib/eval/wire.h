/* Little-endian numbers and counted text, for bytes that are stored. */
#ifndef FM_EVAL_WIRE_H
#define FM_EVAL_WIRE_H

#include "base/buffer.h"

/* Reading past the end gives zeros and sets `damaged`, so a reader may check once for many values.
 */
typedef struct fm_wire_reader {
    const unsigned char *at;
    size_t left;
    bool damaged;
} fm_wire_reader;

static inline void fm_wire_put(fm_buffer *bytes, uint64_t value, size_t width)
{
    unsigned char little[sizeof value];
    for (size_t i = 0; i < sizeof value; i++)
        little[i] = (unsigned char)(value >> (8 * i));
    fm_buffer_append(bytes, little, width);
}

static inline uint64_t fm_wire_get(fm_wire_reader *reader, size_t width)
{
    reader->damaged |= reader->left < width;
    if (reader->damaged || width == 0) /* No bytes may have no address either. */
        return 0;
    uint64_t value = 0;
    for (size_t i = 0; i < width; i++)
        value |= (uint64_t)reader->at[i] << (8 * i);
    reader->at += width;
    reader->left -= width;
    return value;
}

static inline void fm_wire_put_real(fm_buffer *bytes, double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    fm_wire_put(bytes, bits, sizeof bits);
}

static inline double fm_wire_get_real(fm_wire_reader *reader)
{
    const uint64_t bits = fm_wire_get(reader, sizeof bits);
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* A 32-bit count of items that take at least `width` bytes each; 0 if so many cannot follow. */
static inline uint32_t fm_wire_get_count(fm_wire_reader *reader, size_t width)
{
    const uint32_t count = (uint32_t)fm_wire_get(reader, sizeof count);
    reader->damaged |= count > reader->left / width;
    return reader->damaged ? 0 : count;
}

static inline void fm_wire_put_text(fm_buffer *bytes, fm_span text)
{
    fm_wire_put(bytes, text.length, sizeof(uint32_t));
    fm_buffer_put_span(bytes, text);
}

static inline fm_span fm_wire_get_text(fm_wire_reader *reader)
{
    const uint32_t length = fm_wire_get_count(reader, 1);
    const fm_span text = {(const char *)reader->at, length};
    reader->at += length;
    reader->left -= length;
    return text;
}

#endif
