/* The JSON reader's strings, numbers and words. */
#include <math.h>

#include "codec/json.h"
#include "codec/number.h"
#include "codec/text.h"

enum {
    HIGH_SURROGATES = 0xd800,
    LOW_SURROGATES = 0xdc00,
    SURROGATE_BITS = 10,
    REPLACEMENT_CHARACTER = 0xfffd
};

static const fm_span EMPTY = {"", 0};

/* Marks the first byte of a word that is below `bound`, and perhaps later ones. */
static uint64_t bytes_below(uint64_t word, unsigned bound)
{
    return (word - FM_EVERY_BYTE(bound)) & ~word & FM_EVERY_BYTE(0x80);
}

/* The first quote, backslash, control character or byte outside ASCII. */
static const char *past_plain_text(const char *at)
{
    for (;; at += FM_WORD_BYTES) {
        const uint64_t word = fm_word_at(at);
        const uint64_t stops = bytes_below(word ^ FM_EVERY_BYTE('"'), 1) |
                               bytes_below(word ^ FM_EVERY_BYTE('\\'), 1) | bytes_below(word, ' ') |
                               (word & FM_EVERY_BYTE(0x80));
        if (stops)
            return at + __builtin_ctzll(stops) / 8;
    }
}

fm_span fm_json_raw_string(fm_json *json)
{
    if (fm_json_peek(json) != '"') {
        fm_json_refuse_token(json, "text in double quotes");
        return EMPTY;
    }
    do {
        const char *start = json->at;
        const char *past = json->skips->value(start, (size_t)(json->end - start), &(fm_skip){0});
        if (past) {
            json->at = past;
            return (fm_span){start + 1, (size_t)(past - start) - 2};
        }
    } while (fm_json_refill(json));
    json->at = json->end;
    fm_json_refuse_token(json, "a closing quote");
    return EMPTY;
}

/* The unit that a "\uXXXX" stands for, or -1 if the text does not begin with one. */
static int escaped_unit(const char *at, const char *end)
{
    static const char DIGITS[16] = {'0', '1', '2', '3', '4', '5', '6', '7',
                                    '8', '9', 'a', 'b', 'c', 'd', 'e', 'f'};
    if (end - at < 6 || at[0] != '\\' || at[1] != 'u')
        return -1;
    int unit = 0;
    for (size_t i = 2; i < 6; i++) {
        const char *digit = memchr(DIGITS, fm_lower(at[i]), sizeof DIGITS);
        if (!digit)
            return -1;
        unit = unit << 4 | (int)(digit - DIGITS);
    }
    return unit;
}

static bool is_among(int unit, int surrogates)
{
    return unit >= surrogates && unit < surrogates + (1 << SURROGATE_BITS);
}

static void put_utf8(fm_buffer *text, int code)
{
    static const int LEADS[] = {0x00, 0xc0, 0xe0, 0xf0};
    int trailing = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    fm_buffer_put_char(text, (char)(LEADS[trailing] | code >> 6 * trailing));
    while (trailing-- > 0)
        fm_buffer_put_char(text, (char)(0x80 | (code >> 6 * trailing & 0x3f)));
}

/* Returns the end of the escape, or NULL if it is none. */
static const char *put_escape(fm_buffer *text, const char *at, const char *end)
{
    static const char LETTERS[] = "\"\\/bfnrt", MEANINGS[] = "\"\\/\b\f\n\r\t";
    const char *letter = at[1] ? strchr(LETTERS, at[1]) : NULL;
    if (letter) {
        fm_buffer_put_char(text, MEANINGS[letter - LETTERS]);
        return at + 2;
    }

    const int unit = escaped_unit(at, end);
    if (unit < 0)
        return NULL;
    const int next = escaped_unit(at + 6, end);
    if (is_among(unit, HIGH_SURROGATES) && is_among(next, LOW_SURROGATES)) {
        const int high = unit - HIGH_SURROGATES, low = next - LOW_SURROGATES;
        put_utf8(text, 0x10000 + (high << SURROGATE_BITS | low));
        return at + 12;
    }
    const bool lone = is_among(unit, HIGH_SURROGATES) || is_among(unit, LOW_SURROGATES);
    put_utf8(text, lone ? REPLACEMENT_CHARACTER : unit);
    return at + 6;
}

static fm_span unescape(fm_json *json, fm_span raw)
{
    fm_buffer *text = &json->text;
    fm_buffer_truncate(text, 0);
    for (const char *at = raw.at, *end = raw.at + raw.length; at < end;) {
        const char *plain = at;
        while (at < end && *at != '\\' && (unsigned char)*at >= ' ')
            at++;
        fm_buffer_append(text, plain, (size_t)(at - plain));
        if (at < end && (*at != '\\' || !(at = put_escape(text, at, end)))) {
            fm_json_refuse(json, "this text holds a bare backslash or control character, which "
                                 "JSON forbids; write a backslash as \\\\");
            return EMPTY;
        }
    }
    return fm_json_allocated(json, !text->failed) ? fm_buffer_span(text) : EMPTY;
}

fm_span fm_json_string(fm_json *json)
{
    if (fm_json_peek(json) == '"') {
        const char *start = json->at + 1, *stop = past_plain_text(start);
        if (*stop == '"') {
            json->at = stop + 1;
            return (fm_span){start, (size_t)(stop - start)};
        }
    }
    const fm_span raw = fm_json_raw_string(json);
    if (json->status == FM_OK)
        fm_json_adopt(json, fm_text_check(raw, FM_NOWHERE, json->err));
    return json->status == FM_OK ? unescape(json, raw) : EMPTY;
}

static bool is_in_word(char c)
{
    return fm_is_digit(c) || c == '.' || c == '-' || c == '+' ||
           (fm_lower(c) >= 'a' && fm_lower(c) <= 'z');
}

/* The unquoted token that comes next, still unread. */
static fm_span next_word(fm_json *json)
{
    size_t length = 0;
    do {
        while (is_in_word(json->at[length]))
            length++;
    } while (json->at + length == json->end && fm_json_refill(json));
    return json->status == FM_OK ? (fm_span){json->at, length} : EMPTY;
}

static bool is_not_finite(fm_span word)
{
    return fm_span_is(word, "NaN") || fm_span_is(word, "Infinity") || fm_span_is(word, "-Infinity");
}

static bool is_scalar(fm_span word)
{
    double number;
    return fm_span_is(word, "null") || fm_span_is(word, "false") || fm_span_is(word, "true") ||
           fm_number_parse(word, &number) || is_not_finite(word);
}

bool fm_json_null(fm_json *json)
{
    if (fm_json_peek(json) != 'n' || !fm_span_is(next_word(json), "null"))
        return false;
    json->at += strlen("null");
    return true;
}

fm_span fm_json_scalar(fm_json *json)
{
    if (fm_json_peek(json) == '"')
        return fm_json_string(json);

    double number;
    const char *past = fm_plain_number(json->at, &number);
    const bool plain = past && past < json->end;
    const fm_span word = plain ? (fm_span){json->at, (size_t)(past - json->at)} : next_word(json);
    if (!plain && !is_scalar(word)) {
        fm_json_refuse_token(json, "a number or text");
        return EMPTY;
    }
    json->at += word.length;
    return word;
}

double fm_json_finite_far(fm_json *json)
{
    const fm_span text = fm_span_trim(fm_json_scalar(json));
    double value;
    const bool parsed = fm_number_parse(text, &value);
    if (parsed && isfinite(value))
        return value;
    if (parsed || is_not_finite(text))
        fm_json_refuse(json,
                       "%.*s is not a finite number; drop the record, and check the model for "
                       "divergence",
                       FM_QUOTE(text));
    else
        fm_json_refuse(json, "'%.*s' stands where a number belongs; give one, or drop the record",
                       FM_QUOTE(text));
    return 0;
}

int64_t fm_json_integer_far(fm_json *json)
{
    const fm_span text = fm_span_trim(fm_json_scalar(json));
    int64_t value;
    if (fm_integer_parse(text, &value))
        return value;
    if (!fm_span_alike(text, fm_span_of("true")) && !fm_span_alike(text, fm_span_of("false")))
        fm_json_refuse(json, "'%.*s' stands where a whole number belongs; correct it",
                       FM_QUOTE(text));
    return fm_span_alike(text, fm_span_of("true"));
}

/* Appends the number that comes next, and as many after it as the kernel reads. */
static void append_run(fm_json *json, fm_json_numbers *numbers)
{
    enum { LONGEST_RUN = 256 };
    if (!fm_json_allocated(json, FM_RESERVE(*numbers, numbers->count + LONGEST_RUN + 1)))
        return;
    if (json->at < json->end && json->at - json->window.at >= FM_PATTERN_MARGIN)
        numbers->count +=
            json->patterns->numbers(&json->at, numbers->at + numbers->count, LONGEST_RUN);
    if (fm_json_peek(json) == '[')
        fm_json_enter_array(json);
    else
        numbers->at[numbers->count++] = fm_json_finite(json);
}

void fm_json_append_numbers(fm_json *json, fm_json_numbers *numbers)
{
    const size_t outside = json->depth;
    fm_json_enter_array(json);
    while (json->depth > outside && json->status == FM_OK) {
        if (!fm_json_next_item(json))
            continue;
        if (*json->at == '[')
            fm_json_enter_array(json);
        else
            append_run(json, numbers);
    }
}
