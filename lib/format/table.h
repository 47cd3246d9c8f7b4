/* What the rows of a table without a header must be. */
#ifndef FM_FORMAT_TABLE_H
#define FM_FORMAT_TABLE_H

#include "format/rows.h"

typedef struct fm_table_guess {
    const char *columns;  /* NULL if no known layout fits. */
    size_t row;           /* The row that they were taken from. */
    bool ambiguous;       /* They are only a suggestion. */
    bool needs_many_rows; /* The rows are valid as corners, which a few could be by chance. */
} fm_table_guess;

/* Joins the words of a class name that starts a row. */
fm_table_guess fm_table_guess_columns(fm_csv *csv);

/* Whether text starts as JSON or XML does. */
static inline bool fm_is_markup(fm_span text)
{
    text = fm_span_trim(text);
    return text.length > 0 && strchr("{[<", text.at[0]);
}

/* Whether a row near the top is mostly numbers. */
bool fm_table_has_numbers(const fm_csv *csv);

/* Whether a row is a title or a header, above rows of this many fields. */
bool fm_table_is_heading(const fm_csv *csv, size_t row, size_t width);

#endif
