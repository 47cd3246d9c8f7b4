/* Numbers in cells. "1,234" is a little over 1 in one country and a thousand times that in another,
 * so the table's other numbers must show which mark is the decimal one. */
#include <math.h>

#include "codec/csv.h"
#include "codec/number.h"

enum { GROUP_DIGITS = 3, LONGEST_NUMBER = 64 };

static char other_mark(char mark)
{
    return mark == '.' ? ',' : '.';
}

/* The value of text such as "1,234,567.5", whose thousands are grouped by this mark. */
static bool parse_grouped(fm_span text, char mark, double *value)
{
    char plain[LONGEST_NUMBER];
    size_t at = text.length > 0 && text.at[0] == '-';
    const size_t start = at;
    while (at < text.length && fm_is_digit(text.at[at]))
        at++;
    if (text.length > sizeof plain || at == start || at - start > GROUP_DIGITS ||
        text.at[start] == '0' || at == text.length || text.at[at] != mark)
        return false;

    size_t length = at;
    memcpy(plain, text.at, at);
    for (; at + GROUP_DIGITS < text.length && text.at[at] == mark; at += GROUP_DIGITS + 1) {
        for (size_t i = 1; i <= GROUP_DIGITS; i++) {
            if (!fm_is_digit(plain[length++] = text.at[at + i]))
                return false;
        }
    }
    if (at < text.length && text.at[at] != other_mark(mark))
        return false;
    memcpy(plain + length, text.at + at, text.length - at);
    return fm_number_parse_with_point((fm_span){plain, length + text.length - at}, other_mark(mark),
                                      value);
}

/* Both ways to read a cell, if this is the decimal mark. */
static bool parse_with(fm_span text, char decimal_mark, double *value)
{
    const bool plain = decimal_mark == '.' ? fm_number_parse(text, value)
                                           : fm_number_parse_with_point(text, decimal_mark, value);
    return plain || parse_grouped(text, other_mark(decimal_mark), value);
}

char fm_csv_find_decimal_mark(const fm_csv *csv)
{
    /* Semicolons come from the countries of the decimal comma, where a point may group thousands.
     */
    const fm_span all = fm_buffer_span(&csv->text);
    if (csv->separator != ';' && !memchr(all.at, ',', all.length))
        return '.';

    bool only_point = false;
    bool only_comma = false;
    for (size_t row = 0; row < csv->rows.count; row++) {
        for (size_t column = 0; column < csv->rows.at[row].width; column++) {
            const fm_span cell = fm_csv_cell(csv, row, column);
            double unused;
            const bool point = parse_with(cell, '.', &unused);
            const bool comma = parse_with(cell, ',', &unused);
            only_point |= point && !comma;
            only_comma |= comma && !point;
        }
    }
    if (only_point == only_comma)
        return '\0';
    return only_point ? '.' : ',';
}

static fm_status refuse_number(const fm_csv *csv, size_t row, size_t column, const char *cause,
                               fm_error *err)
{
    const fm_span heading =
        csv->body > 0 ? fm_csv_cell(csv, csv->body - 1, column) : fm_span_of("");
    const bool headed = heading.length > 0;
    return fm_refuse(err, fm_csv_place(csv, row), "\"%.*s\" in column %zu%s%.*s%s %s",
                     FM_QUOTE(fm_csv_cell(csv, row, column)), column + 1, headed ? " (" : "",
                     FM_QUOTE(heading), headed ? ")" : "", cause);
}

/* `cell` is the part of the cell that holds the number. */
static fm_status read_number(const fm_csv *csv, size_t row, size_t column, fm_span cell,
                             double *value, fm_error *err)
{
    bool parsed = csv->decimal_mark && parse_with(cell, csv->decimal_mark, value);
    if (!parsed) {
        double with_comma;
        const bool point = parse_with(cell, '.', value);
        const bool comma = parse_with(cell, ',', &with_comma);
        const bool doubtful = csv->separator == ';' || memchr(cell.at, ',', cell.length);
        if (point && comma && *value != with_comma && doubtful)
            return refuse_number(csv, row, column,
                                 "could have decimals or thousands; save numbers without a "
                                 "thousands separator, and with more or fewer than three decimals",
                                 err);
        parsed = point || comma;
        if (comma && !point)
            *value = with_comma;
    }
    if (parsed && isfinite(*value))
        return FM_OK;
    return refuse_number(csv, row, column, "is not a finite number; correct or remove the row",
                         err);
}

fm_status fm_csv_number(const fm_csv *csv, size_t row, size_t column, double *value, fm_error *err)
{
    return read_number(csv, row, column, fm_csv_cell(csv, row, column), value, err);
}

fm_status fm_csv_fraction(const fm_csv *csv, size_t row, size_t column, double *value,
                          fm_error *err)
{
    fm_span cell = fm_csv_cell(csv, row, column);
    const bool has_sign = cell.length > 0 && cell.at[cell.length - 1] == '%';
    if (has_sign)
        cell = fm_span_trim((fm_span){cell.at, cell.length - 1});
    FM_TRY(read_number(csv, row, column, cell, value, err));
    if (has_sign || (csv->body > 0 && strchr(fm_csv_cell(csv, csv->body - 1, column).at, '%')))
        *value /= 100;
    return FM_OK;
}
