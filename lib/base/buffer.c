#include "base/buffer.h"

#include "base/memory.h"

enum { USUAL_PRINT_BYTES = 128 };

char *fm_buffer_room(fm_buffer *buffer, size_t extra)
{
    if (buffer->failed)
        return NULL;
    if (extra >= buffer->capacity - buffer->length) {
        buffer->failed = extra >= SIZE_MAX - buffer->length ||
                         !fm_grow(&buffer->at, &buffer->capacity, buffer->length + extra + 1, 1);
        if (buffer->failed)
            return NULL;
        buffer->at[buffer->length] = '\0';
    }
    return buffer->at + buffer->length;
}

void fm_buffer_advance(fm_buffer *buffer, size_t written)
{
    fm_buffer_truncate(buffer, buffer->length + written);
}

void fm_buffer_truncate(fm_buffer *buffer, size_t length)
{
    buffer->length = length;
    if (buffer->at)
        buffer->at[length] = '\0';
}

void fm_buffer_append(fm_buffer *buffer, const void *bytes, size_t length)
{
    char *room = length ? fm_buffer_room(buffer, length) : NULL;
    if (room) {
        memcpy(room, bytes, length);
        fm_buffer_advance(buffer, length);
    }
}

void fm_buffer_vprintf(fm_buffer *buffer, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    char *room = fm_buffer_room(buffer, USUAL_PRINT_BYTES);
    const size_t length = room ? fm_vsnprintf(room, USUAL_PRINT_BYTES + 1, format, arguments) : 0;
    if (length > USUAL_PRINT_BYTES) {
        room = fm_buffer_room(buffer, length);
        if (room)
            fm_vsnprintf(room, length + 1, format, again);
    }
    va_end(again);
    fm_buffer_advance(buffer, room ? length : 0);
}

void fm_buffer_printf(fm_buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fm_buffer_vprintf(buffer, format, arguments);
    va_end(arguments);
}

void fm_buffer_release(fm_buffer *buffer)
{
    fm_free(buffer->at);
    *buffer = (fm_buffer){0};
}

fm_status fm_buffer_hand_over(fm_buffer *buffer, char **text, fm_error *err)
{
    if (!fm_buffer_room(buffer, 0)) {
        fm_buffer_release(buffer);
        return fm_fail_memory(err);
    }
    *text = buffer->at;
    *buffer = (fm_buffer){0};
    return FM_OK;
}
