#include "codec/text.h"

#include <errno.h>
#include <iconv.h>

#include "base/memory.h"
#include "base/source.h"
#include "codec/character.h"

enum { MOST_UTF8_BYTES = 4 }; /* That one byte of any encoding turns into. */

typedef struct order_mark {
    fm_span bytes;
    const char *encoding;
} order_mark;

static const order_mark *find_mark(fm_span text)
{
    static const order_mark MARKS[] = {
        {{"\xEF\xBB\xBF", 3}, NULL},       {{"\xFF\xFE\0\0", 4}, "UTF-32LE"},
        {{"\0\0\xFE\xFF", 4}, "UTF-32BE"}, {{"\xFF\xFE", 2}, "UTF-16LE"},
        {{"\xFE\xFF", 2}, "UTF-16BE"},
    };
    for (size_t i = 0; i < FM_LENGTH(MARKS); i++) {
        const fm_span start = {text.at, fm_min(text.length, MARKS[i].bytes.length)};
        if (fm_span_equal(start, MARKS[i].bytes))
            return &MARKS[i];
    }
    return NULL;
}

bool fm_text_needs_decoding(fm_span start, const char *encoding)
{
    return encoding || find_mark(start);
}

static uint64_t last_line_of(fm_span text)
{
    uint64_t line = 1;
    for (size_t i = 0; i < text.length; i++)
        line += text.at[i] == '\n';
    return line;
}

static fm_status convert(fm_span from, const char *encoding, bool whole, const char *file,
                         fm_buffer *to, fm_error *err)
{
    size_t space = from.length * MOST_UTF8_BYTES;
    char *out = fm_buffer_room(to, space);
    if (!out)
        return fm_fail_memory(err);
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return fm_fail(err, FM_ERROR_ARGUMENT,
                       "--encoding %s is not known; `iconv -l` lists those that are", encoding);

    char *in = (char *)from.at;
    const bool converted = iconv(converter, &in, &from.length, &out, &space) != (size_t)-1 ||
                           (errno == EINVAL && !whole);
    iconv_close(converter);
    fm_buffer_advance(to, (size_t)(out - to->at));
    if (converted)
        return FM_OK;
    return fm_refuse(err, ((fm_place){file, last_line_of(fm_buffer_span(to))}),
                     "the text is not valid %s; name its encoding with --encoding", encoding);
}

fm_status fm_text_decode(fm_buffer *text, const char *encoding, bool whole, const char *file,
                         fm_error *err)
{
    const order_mark *mark = find_mark(fm_buffer_span(text));
    if (mark) {
        const size_t length = text->length - mark->bytes.length;
        memmove(text->at, text->at + mark->bytes.length, length);
        fm_buffer_truncate(text, length);
        encoding = mark->encoding;
    }
    if (!encoding)
        return FM_OK;

    fm_buffer decoded = {0};
    const fm_status status = convert(fm_buffer_span(text), encoding, whole, file, &decoded, err);
    fm_buffer_release(text);
    *text = decoded;
    return status;
}

fm_status fm_text_read(const fm_context *context, const char *path, const char *encoding,
                       fm_buffer *text, fm_error *err)
{
    FM_TRY(fm_file_read(context, path, text, err));
    return fm_text_decode(text, encoding, true, path, err);
}

fm_status fm_text_check(fm_span field, fm_place place, fm_error *err)
{
    if (fm_is_utf8(field))
        return FM_OK;
    return fm_refuse(err, place,
                     "a name is not UTF-8 text; give the file's encoding, such as "
                     "--encoding windows-1252 or --encoding GBK");
}

bool fm_text_next_line(fm_span *rest, fm_span *line)
{
    if (rest->length == 0)
        return false;
    size_t length = 0;
    while (length < rest->length && rest->at[length] != '\n' && rest->at[length] != '\r')
        length++;
    *line = (fm_span){rest->at, length};

    size_t taken = fm_min(length + 1, rest->length);
    if (taken < rest->length && rest->at[length] == '\r' && rest->at[taken] == '\n')
        taken++;
    *rest = fm_span_after(*rest, taken);
    return true;
}
