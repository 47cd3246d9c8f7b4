/* A row is reduced to a pattern, with a letter for each field:
 *
 *     i  a picture's name      s  a number from 0 to 1, in a column that holds nothing larger
 *     t  other text            n  any other number
 *
 * A layout is accepted only if a known producer writes it and no other reading is sensible. */
#include "format/conventions.h"
#include "format/table.h"

enum { ROWS_SEARCHED = 16, WIDEST = 7 };

typedef enum certainty {
    SURE,
    SURE_IF_CORNERS, /* Every row must be valid as corners. */
    SURE_IF_MANY,    /* And there must be many rows, since tools write sizes in this order too. */
    UNSURE
} certainty;

typedef struct known_layout {
    const char *pattern; /* '#' is either kind of number, and 'c' a class: any number or text. */
    const char *columns;
    const char *suggested; /* Where it is not sure. */
    certainty certainty;
} known_layout;

static const known_layout LAYOUTS[] = {
    {"i#", "image,count", NULL, SURE}, /* MinneApple */
    {"nn", "x,y", NULL, SURE},         /* WGISD's berries */
    {"i####t", "image,x1,y1,x2,y2,class", "image,x,y,w,h,class", SURE_IF_CORNERS}, /* RetinaNet */
    {"i##nns", "image,x1,y1,x2,y2,score", "image,x,y,w,h,score", SURE_IF_CORNERS}, /* MinneApple */
    {"is####", "image,score,x1,y1,x2,y2", "image,score,x,y,w,h", SURE_IF_MANY},
    {"i####", "image,x1,y1,x2,y2", "image,x,y,w,h", SURE_IF_MANY},
    {"tssss", NULL, "class,cx,cy,w,h", UNSURE},
    {"tsssss", NULL, "class,score,cx,cy,w,h", UNSURE},
    {"c####", "class,x1,y1,x2,y2", "class,x,y,w,h", SURE_IF_MANY}, /* Cartucho's mAP */
    {"cs##nn", "class,score,x1,y1,x2,y2", "class,score,x,y,w,h", SURE_IF_MANY},
    {"c##nns", "class,x1,y1,x2,y2,score", "class,x,y,w,h,score", SURE_IF_MANY},
};

static size_t count_numbers(const fm_csv *csv, size_t row)
{
    size_t numbers = 0;
    for (size_t column = 0; column < csv->rows.at[row].width; column++)
        numbers += fm_csv_is_number(csv, row, column);
    return numbers;
}

static bool is_mostly_numbers(const fm_csv *csv, size_t row)
{
    const size_t width = csv->rows.at[row].width;
    const size_t numbers = count_numbers(csv, row);
    return numbers >= 2
               ? 2 * numbers > width
               : numbers == 1 && width == 2 && fm_is_picture_name(fm_csv_cell(csv, row, 0));
}

static size_t first_numeric_row(const fm_csv *csv)
{
    for (size_t row = 0; row < fm_min(csv->rows.count, ROWS_SEARCHED); row++) {
        if (is_mostly_numbers(csv, row))
            return row;
    }
    return FM_CSV_ABSENT;
}

bool fm_table_has_numbers(const fm_csv *csv)
{
    return first_numeric_row(csv) != FM_CSV_ABSENT;
}

bool fm_table_is_heading(const fm_csv *csv, size_t row, size_t width)
{
    const size_t found = csv->rows.at[row].width;
    const size_t numbers = count_numbers(csv, row);
    for (size_t column = 0; column < found; column++) {
        const fm_span cell = fm_csv_cell(csv, row, column);
        if (fm_is_picture_name(cell) || fm_is_one_of(cell, "nan inf -inf"))
            return false;
    }
    /* pandas numbers the columns of a table that has no names for them. */
    bool numbered = found == width && width > 2;
    for (size_t column = 0; numbered && column < found; column++)
        numbered =
            fm_span_equal(fm_csv_cell(csv, row, column), (fm_span){&"0123456789"[column % 10], 1});
    return row < ROWS_SEARCHED &&
           (numbers == 0 || numbered || (found != width && 2 * numbers < found));
}

/* NaN for a cell that is no number. */
static double value_at(const fm_csv *csv, size_t row, size_t column)
{
    double value;
    return fm_csv_number(csv, row, column, &value, NULL) == FM_OK ? value : NAN;
}

static char letter_of(const fm_csv *csv, size_t first_row, size_t column)
{
    if (!fm_csv_is_number(csv, first_row, column))
        return fm_is_picture_name(fm_csv_cell(csv, first_row, column)) ? 'i' : 't';
    for (size_t row = first_row; row < csv->rows.count; row++) {
        if (fabs(value_at(csv, row, column)) > 1)
            return 'n';
    }
    return 's';
}

static bool fits(const char *pattern, const char *letters)
{
    for (; *pattern && *letters; pattern++, letters++) {
        const bool number = *letters == 's' || *letters == 'n';
        if (*pattern != *letters && !(*pattern == '#' && number) &&
            !(*pattern == 'c' && *letters != 'i'))
            return false;
    }
    return *pattern == *letters;
}

static bool are_corners(const fm_csv *csv, size_t first_row, const char *columns)
{
    fm_row_layout layout;
    if (fm_row_layout_parse(columns, &layout, NULL) != FM_OK)
        return false;
    const size_t x1 = layout.column[FM_FIELD_X1];
    for (size_t row = first_row; row < csv->rows.count; row++) {
        if (csv->rows.at[row].width == layout.width &&
            (value_at(csv, row, x1 + 2) < value_at(csv, row, x1) ||
             value_at(csv, row, x1 + 3) < value_at(csv, row, x1 + 1)))
            return false;
    }
    return true;
}

fm_table_guess fm_table_guess_columns(fm_csv *csv)
{
    for (size_t row = 0; csv->body == 0 && row < csv->rows.count; row++)
        fm_csv_join_words(csv, row, 0);
    fm_table_guess guess = {.row = first_numeric_row(csv)};
    if (guess.row == FM_CSV_ABSENT || csv->rows.at[guess.row].width > WIDEST)
        return guess;
    const size_t width = csv->rows.at[guess.row].width;
    char letters[WIDEST + 1] = {0};
    for (size_t column = 0; column < width; column++)
        letters[column] = letter_of(csv, guess.row, column);

    /* A header that we do not know may well mean something else. */
    const bool headed = guess.row > 0 && csv->rows.at[guess.row - 1].width == width &&
                        fm_table_is_heading(csv, guess.row - 1, width);
    for (size_t i = 0; !headed && !guess.columns && i < FM_LENGTH(LAYOUTS); i++) {
        const known_layout *known = &LAYOUTS[i];
        if (!fits(known->pattern, letters))
            continue;
        guess.ambiguous =
            known->certainty == UNSURE ||
            (known->certainty != SURE && !are_corners(csv, guess.row, known->columns));
        guess.columns = guess.ambiguous ? known->suggested : known->columns;
        guess.needs_many_rows = known->certainty == SURE_IF_MANY;
    }
    return guess;
}
