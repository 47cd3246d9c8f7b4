/* Growing bytes, empty when zeroed, and followed by a NUL once written to. A failure to grow
 * sticks, so a writer appends freely and asks fm_buffer_status() once, at its end. */
#ifndef FM_BASE_BUFFER_H
#define FM_BASE_BUFFER_H

#include "base/error.h"
#include "base/span.h"

typedef struct fm_buffer {
    char *at;
    size_t length, capacity;
    bool failed;
} fm_buffer;

/* Room for `extra` more bytes and a NUL, or NULL. Write there, then call fm_buffer_advance(). */
char *fm_buffer_room(fm_buffer *buffer, size_t extra);
void fm_buffer_advance(fm_buffer *buffer, size_t written);

void fm_buffer_append(fm_buffer *buffer, const void *bytes, size_t length);
void fm_buffer_printf(fm_buffer *buffer, const char *format, ...) FM_PRINTF(2, 3);
void fm_buffer_vprintf(fm_buffer *buffer, const char *format, va_list arguments) FM_PRINTF(2, 0);

/* Cuts the buffer back to `length` bytes, and keeps its memory. */
void fm_buffer_truncate(fm_buffer *buffer, size_t length);
void fm_buffer_release(fm_buffer *buffer);

/* Gives the text to a caller who will fm_free() it, and empties the buffer even on failure. */
fm_status fm_buffer_hand_over(fm_buffer *buffer, char **text, fm_error *err);

static inline void fm_buffer_put(fm_buffer *buffer, const char *text)
{
    fm_buffer_append(buffer, text, strlen(text));
}

static inline void fm_buffer_put_span(fm_buffer *buffer, fm_span text)
{
    fm_buffer_append(buffer, text.at, text.length);
}

static inline void fm_buffer_put_char(fm_buffer *buffer, char c)
{
    fm_buffer_append(buffer, &c, 1);
}

static inline const char *fm_buffer_text(const fm_buffer *buffer)
{
    return buffer->at ? buffer->at : "";
}

static inline fm_span fm_buffer_span(const fm_buffer *buffer)
{
    return (fm_span){fm_buffer_text(buffer), buffer->length};
}

static inline fm_status fm_buffer_status(const fm_buffer *buffer, fm_error *err)
{
    return fm_allocated(!buffer->failed, err);
}

#endif
