/* Borrowed text that need not end in NUL. Letter case and white space are those of ASCII. */
#ifndef FM_BASE_SPAN_H
#define FM_BASE_SPAN_H

#include <stdbool.h>
#include <string.h>

typedef struct fm_span {
    const char *at;
    size_t length;
} fm_span;

/* The arguments of a "%.*s" in a message, cut short if the text is long. */
#define FM_QUOTE(span) (int)((span).length < 200 ? (span).length : 200), (span).at

/* NULL gives an empty span. */
static inline fm_span fm_span_of(const char *text)
{
    return text ? (fm_span){text, strlen(text)} : (fm_span){"", 0};
}

static inline bool fm_span_equal(fm_span a, fm_span b)
{
    return a.length == b.length && (a.length == 0 || memcmp(a.at, b.at, a.length) == 0);
}

static inline bool fm_span_is(fm_span span, const char *text)
{
    return fm_span_equal(span, fm_span_of(text));
}

static inline bool fm_span_starts_with(fm_span span, const char *start)
{
    const size_t length = strlen(start);
    return span.length >= length && fm_span_equal((fm_span){span.at, length}, fm_span_of(start));
}

/* What follows the first `length` bytes, which the span must have. */
static inline fm_span fm_span_after(fm_span span, size_t length)
{
    return (fm_span){span.at + length, span.length - length};
}

static inline bool fm_is_space(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

static inline bool fm_is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline char fm_lower(char c)
{
    return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

fm_span fm_span_trim(fm_span span);

/* Equal but for letter case and outer spaces. */
bool fm_span_alike(fm_span a, fm_span b);

/* Whether a word is among `words`, which have spaces between, in any letter case. */
bool fm_is_one_of(fm_span word, const char *words);

/* Where `text` first occurs in the span, or NULL. */
const char *fm_span_find(fm_span span, const char *text);

/* Takes what precedes the next separator off the front of `rest`. False once nothing is left. */
bool fm_span_split(fm_span *rest, char separator, fm_span *part);

/* Parts of a path, which may use either kind of slash. */
fm_span fm_path_folder(fm_span path);            /* "a/b.c.jpg": "a"; empty if there is none */
fm_span fm_path_name(fm_span path);              /* "b.c.jpg" */
fm_span fm_path_stem(fm_span path);              /* "b.c" */
fm_span fm_path_extension(fm_span path);         /* "jpg" */
fm_span fm_path_without_extension(fm_span path); /* "a/b.c" */

/* By the extension, whether or not we can decode it. */
bool fm_is_picture_name(fm_span path);

#endif
