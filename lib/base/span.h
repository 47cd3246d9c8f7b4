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

/* Takes what precedes the next separator off the front of `rest`. False once nothing is left. */
bool fm_span_split(fm_span *rest, char separator, fm_span *part);

/* Parts of a path, which may use either kind of slash. */
fm_span fm_path_folder(fm_span path);            /* "a/b.c.jpg": "a"; empty if there is none */
fm_span fm_path_name(fm_span path);              /* "b.c.jpg" */
fm_span fm_path_stem(fm_span path);              /* "b.c" */
fm_span fm_path_extension(fm_span path);         /* "jpg" */
fm_span fm_path_without_extension(fm_span path); /* "a/b.c" */

#endif
