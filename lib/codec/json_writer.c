#include "codec/json_writer.h"

#include <inttypes.h>
#include <math.h>

#include "codec/character.h"
#include "codec/number_writer.h"

#define INDENT 2

static bool is_plain(char c)
{
    return c >= ' ' && c <= '~' && c != '"' && c != '\\';
}

static void put_unusual(fm_buffer *out, fm_character character)
{
    if (character.code == '"' || character.code == '\\')
        fm_buffer_printf(out, "\\%c", (char)character.code);
    else if (character.code == '\n')
        fm_buffer_put(out, "\\n");
    else if (fm_character_is_control(character.code))
        fm_buffer_printf(out, "\\u%04" PRIx32, character.code);
    else
        fm_buffer_put_span(out, character.bytes);
}

static void put_string(fm_buffer *out, fm_span rest)
{
    fm_buffer_put_char(out, '"');
    while (rest.length > 0) {
        size_t plain = 0;
        while (plain < rest.length && is_plain(rest.at[plain]))
            plain++;
        fm_buffer_append(out, rest.at, plain);
        rest = fm_span_after(rest, plain);
        if (rest.length > 0)
            put_unusual(out, fm_character_take(&rest));
    }
    fm_buffer_put_char(out, '"');
}

static void start_line(const fm_json_writer *json)
{
    const size_t length = 1 + (size_t)INDENT * json->depth;
    char *room = fm_buffer_room(json->out, length);
    if (!room)
        return;
    memset(room, ' ', length);
    room[0] = '\n';
    fm_buffer_advance(json->out, length);
}

static void start_member(fm_json_writer *json, const char *key)
{
    if (json->has_members)
        fm_buffer_append(json->out, ", ", json->inline_depth > 0 ? 2 : 1);
    if (json->depth > 0 && json->inline_depth == 0)
        start_line(json);
    if (key) {
        put_string(json->out, fm_span_of(key));
        fm_buffer_put(json->out, ": ");
    }
    json->has_members = json->depth > 0;
}

static void start_container(fm_json_writer *json, const char *key, fm_json_layout layout,
                            bool is_array)
{
    start_member(json, key);
    fm_buffer_put_char(json->out, is_array ? '[' : '{');
    json->depth++;
    json->inline_depth += json->inline_depth > 0 || layout == FM_JSON_INLINE;
    json->arrays = json->arrays << 1 | is_array;
    json->has_members = false;
}

void fm_json_write_object(fm_json_writer *json, const char *key, fm_json_layout layout)
{
    start_container(json, key, layout, false);
}

void fm_json_write_array(fm_json_writer *json, const char *key, fm_json_layout layout)
{
    start_container(json, key, layout, true);
}

void fm_json_write_end(fm_json_writer *json)
{
    json->depth--;
    if (json->inline_depth > 0)
        json->inline_depth--;
    else if (json->has_members)
        start_line(json);
    fm_buffer_put_char(json->out, json->arrays & 1 ? ']' : '}');
    json->arrays >>= 1;
    json->has_members = json->depth > 0;
    if (json->depth == 0)
        fm_buffer_put_char(json->out, '\n');
}

void fm_json_write_number(fm_json_writer *json, const char *key, double value)
{
    start_member(json, key);
    if (isfinite(value))
        fm_buffer_put_double(json->out, value);
    else
        fm_buffer_put(json->out, "null");
}

void fm_json_write_integer(fm_json_writer *json, const char *key, int64_t value)
{
    start_member(json, key);
    fm_buffer_put_integer(json->out, value);
}

void fm_json_write_count(fm_json_writer *json, const char *key, uint64_t value)
{
    start_member(json, key);
    if (value <= INT64_MAX)
        fm_buffer_put_integer(json->out, (int64_t)value);
    else
        fm_buffer_printf(json->out, "%" PRIu64, value);
}

void fm_json_write_bool(fm_json_writer *json, const char *key, bool value)
{
    start_member(json, key);
    fm_buffer_put(json->out, value ? "true" : "false");
}

void fm_json_write_null(fm_json_writer *json, const char *key)
{
    fm_json_write_number(json, key, NAN);
}

void fm_json_write_span(fm_json_writer *json, const char *key, fm_span text)
{
    start_member(json, key);
    put_string(json->out, text);
}

void fm_json_write_text(fm_json_writer *json, const char *key, const char *text)
{
    if (text)
        fm_json_write_span(json, key, fm_span_of(text));
    else
        fm_json_write_null(json, key);
}

void fm_json_write_numbers(fm_json_writer *json, const char *key, const double *values,
                           size_t count)
{
    fm_json_write_array(json, key, FM_JSON_INLINE);
    for (size_t i = 0; i < count; i++)
        fm_json_write_number(json, NULL, values[i]);
    fm_json_write_end(json);
}

void fm_json_write_interval(fm_json_writer *json, const char *key, fm_interval interval)
{
    if (isnan(interval.low) && isnan(interval.high))
        fm_json_write_null(json, key);
    else
        fm_json_write_numbers(json, key, (double[]){interval.low, interval.high}, 2);
}
