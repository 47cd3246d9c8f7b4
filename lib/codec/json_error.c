/* Saying where in a JSON source something is wrong. */
#include <inttypes.h>

#include "codec/json.h"

enum { BYTES_BEFORE = 40, BYTES_AFTER = 16, COUNTING_BYTES = 16 << 10, CAUSE_BYTES = 1024 };

typedef struct position {
    fm_place place;
    uint64_t column;
} position;

static position locate(const fm_json *json)
{
    const uint64_t offset = fm_json_tell(json);
    uint64_t line = 1, line_start = 0;
    char bytes[COUNTING_BYTES];
    for (uint64_t done = 0; done < offset; done += sizeof bytes) {
        const size_t size = offset - done < sizeof bytes ? (size_t)(offset - done) : sizeof bytes;
        if (fm_source_read(json->source, done, bytes, size, NULL) != FM_OK)
            break;
        for (const char *at = bytes; (at = memchr(at, '\n', size - (size_t)(at - bytes)));) {
            line++;
            line_start = done + (uint64_t)(++at - bytes);
        }
    }
    return (position){{json->source->name, line}, offset - line_start + 1};
}

/* The text around the reader, on one line and in printable ASCII. */
static void quote_nearby(const fm_json *json, char *text)
{
    const uint64_t offset = fm_json_tell(json);
    const uint64_t from = offset > BYTES_BEFORE ? offset - BYTES_BEFORE : 0;
    const uint64_t to = json->limit - offset > BYTES_AFTER ? offset + BYTES_AFTER : json->limit;
    char bytes[BYTES_BEFORE + BYTES_AFTER];
    size_t length = 0;
    if (fm_source_read(json->source, from, bytes, (size_t)(to - from), NULL) == FM_OK) {
        for (size_t i = 0; i < to - from; i++) {
            if (!fm_is_space(bytes[i]))
                text[length++] = (char)(bytes[i] > ' ' && bytes[i] <= '~' ? bytes[i] : '?');
            else if (length > 0 && text[length - 1] != ' ')
                text[length++] = ' ';
        }
    }
    text[length] = '\0';
}

/* With nothing left to read, every loop of the caller ends. */
static void stop(fm_json *json, fm_status status)
{
    json->status = status;
    json->at = json->end;
}

void fm_json_refuse(fm_json *json, const char *format, ...)
{
    if (json->status != FM_OK)
        return;
    if (json->err) {
        char cause[CAUSE_BYTES], record[64] = "", nearby[BYTES_BEFORE + BYTES_AFTER + 1];
        va_list arguments;
        va_start(arguments, format);
        fm_vsnprintf(cause, sizeof cause, format, arguments);
        va_end(arguments);
        if (json->record_noun)
            fm_snprintf(record, sizeof record, "%s %zu: ", json->record_noun, json->record);
        quote_nearby(json, nearby);
        const position here = locate(json);
        fm_error_set(json->err, FM_ERROR_INPUT, here.place, "%s%s (column %" PRIu64 ", near `%s`)",
                     record, cause, here.column, nearby);
    }
    stop(json, FM_ERROR_INPUT);
}

/* The likeliest way to have put this byte in the wrong place. */
static const char *remedy_for(const fm_json *json)
{
    const char found = *json->at;
    if (found == '/' || found == '#')
        return "JSON has no comments, so remove them";
    if (found == '\'')
        return "JSON needs double quotes, so write it with json.dump() and not str()";
    if (found == ']' || found == '}')
        return "look for a comma too many, or a bracket of the wrong kind";
    if ((found == '[' || found == '{') && json->depth == 0)
        return "if it holds one value after another, as JSON Lines does, make them one list";
    return "mend the JSON, or export it again";
}

void fm_json_refuse_token(fm_json *json, const char *wanted)
{
    if (json->at == json->end)
        fm_json_refuse(json, "the file ends before %s; it was cut short, so save or copy it again",
                       wanted);
    else
        fm_json_refuse(json, "expected %s; %s", wanted, remedy_for(json));
}

void fm_json_refuse_depth(fm_json *json, size_t depth)
{
    if (json->status == FM_OK)
        fm_json_adopt(json, fm_context_check_limit(json->context, FM_LIMIT_NESTING, depth,
                                                   FM_NOWHERE, json->err));
}

void fm_json_adopt(fm_json *json, fm_status status)
{
    if (status == FM_OK || json->status != FM_OK)
        return;
    if (json->err && status != FM_ERROR_MEMORY)
        fm_error_locate(json->err, locate(json).place);
    stop(json, status);
}

void fm_json_tally(fm_json *json, fm_tally *tally, const fm_oddity *oddity)
{
    if (json->status != FM_OK)
        return;
    bool placed = tally->failed;
    for (size_t i = 0; i < tally->entries.count; i++)
        placed |= tally->entries.at[i].oddity == oddity;
    fm_tally_add(tally, oddity, placed ? FM_NOWHERE : locate(json).place, 1);
}
