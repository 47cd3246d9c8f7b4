/* From text to rows and cells. We choose the separator, and libcsv reads the quoting. */
#include "codec/csv.h"

#include <csv.h>

#include "codec/number.h"
#include "codec/text.h"

enum { LINES_SAMPLED = 64, PORTION_BYTES = 64 << 10 };

/* In the order that settles a tie. */
static const char SEPARATORS[] = "\t;,|";
enum { TAB, SEMICOLON, COMMA, BAR, SEPARATOR_COUNT };

/* ---- The separator is the one that most lines have */

/* A bit for each separator outside quotes. Beside tabs or semicolons, a comma between two digits is
 * part of a number. */
static unsigned separators_in(fm_span line)
{
    unsigned found = 0;
    bool in_number = false;
    bool quoted = false;
    for (size_t i = 0; i < line.length; i++) {
        quoted ^= line.at[i] == '"';
        const char *separator = quoted ? NULL : memchr(SEPARATORS, line.at[i], SEPARATOR_COUNT);
        if (separator == &SEPARATORS[COMMA] && i > 0 && i + 1 < line.length &&
            fm_is_digit(line.at[i - 1]) && fm_is_digit(line.at[i + 1]))
            in_number = true;
        else if (separator)
            found |= 1U << (separator - SEPARATORS);
    }
    const bool has_stronger = found & (1U << TAB | 1U << SEMICOLON);
    return in_number && !has_stronger ? found | 1U << COMMA : found;
}

static bool is_number(fm_span text)
{
    double unused;
    if (text.length == 0 || text.at[0] > '9')
        return false;
    return fm_number_parse(text, &unused) || fm_number_parse_with_point(text, ',', &unused);
}

static fm_span take_last_word(fm_span *line)
{
    size_t start = line->length;
    while (start > 0 && !fm_is_space(line->at[start - 1]))
        start--;
    const fm_span word = {line->at + start, line->length - start};
    line->length = start;
    return word;
}

/* Whether the line ends in two numbers with a space between, whatever else it holds. */
static bool ends_in_spaced_numbers(fm_span line)
{
    const fm_span last = take_last_word(&line);
    if (line.length == 0 || line.at[line.length - 1] != ' ' || !is_number(last))
        return false;
    line = fm_span_trim(line);
    const fm_span before = take_last_word(&line);
    return is_number(before) && before.at[before.length - 1] != ',';
}

static char choose_separator(fm_span text)
{
    size_t lines_with[SEPARATOR_COUNT] = {0};
    size_t lines = 0;
    size_t with_spaces = 0;
    size_t with_spaced_numbers = 0;
    for (fm_span line; lines < LINES_SAMPLED && fm_text_next_line(&text, &line);) {
        line = fm_span_trim(line);
        const unsigned found = separators_in(line);
        for (size_t i = 0; i < SEPARATOR_COUNT; i++)
            lines_with[i] += found >> i & 1;
        lines += line.length > 0;
        with_spaces += line.length > 0 && memchr(line.at, ' ', line.length);
        with_spaced_numbers += !(found & 1U << SEMICOLON) && ends_in_spaced_numbers(line);
    }

    size_t best = 0;
    for (size_t i = 1; i < SEPARATOR_COUNT; i++)
        best = lines_with[i] > lines_with[best] ? i : best;
    if (2 * with_spaced_numbers > lines || (lines_with[best] == 0 && with_spaces == lines))
        return ' ';
    return lines_with[best] > 0 ? SEPARATORS[best] : SEPARATORS[COMMA];
}

/* ---- Parsing, a line at a time so that each row knows its own */

typedef struct csv_builder {
    fm_csv *csv;
    fm_csv_row row; /* The one being filled; its line is 0 until it starts. */
    bool failed;
} csv_builder;

static void add_cell(void *bytes, size_t length, void *data)
{
    csv_builder *builder = data;
    fm_csv *csv = builder->csv;
    const fm_span cell = fm_span_trim((fm_span){bytes ? bytes : "", length});
    if (cell.length == 0 && csv->separator == ' ')
        return;

    char *room = fm_buffer_room(&csv->text, cell.length + 1);
    if (!room)
        return;
    memcpy(room, cell.at, cell.length);
    room[cell.length] = '\0';
    fm_buffer_advance(&csv->text, cell.length + 1);
    builder->failed |= !FM_PUSH(csv->ends, csv->text.length);
    if (cell.length > 0)
        builder->row.width = csv->ends.count - builder->row.first;
}

static void end_row(int terminator, void *data)
{
    (void)terminator;
    csv_builder *builder = data;
    builder->failed |= builder->row.width > 0 && !FM_PUSH(builder->csv->rows, builder->row);
    builder->row = (fm_csv_row){.first = builder->csv->ends.count};
}

static void *resize_field(void *field, size_t size)
{
    return fm_resize(&field, size, 1) ? field : NULL;
}

static void feed(struct csv_parser *parser, fm_span text, csv_builder *builder)
{
    builder->failed |=
        csv_parse(parser, text.at, text.length, add_cell, end_row, builder) != text.length;
}

static void feed_line(struct csv_parser *parser, fm_span line, csv_builder *builder)
{
    /* Among spaces, a tab is one more. */
    for (fm_span piece; builder->csv->separator == ' ' && fm_span_split(&line, '\t', &piece);) {
        feed(parser, piece, builder);
        feed(parser, fm_span_of(" "), builder);
    }
    feed(parser, line, builder);
    feed(parser, fm_span_of("\n"), builder);
}

/* A row without quotes needs no parser, which goes a byte at a time. */
static bool split_plain_row(fm_span line, csv_builder *builder)
{
    const char separator = builder->csv->separator;
    if (separator == ' ' || memchr(line.at, '"', line.length))
        return false;
    for (fm_span cell; fm_span_split(&line, separator, &cell);)
        add_cell((void *)cell.at, cell.length, builder);
    end_row('\n', builder);
    return true;
}

/* Adds the rows of about so many bytes of the rest. */
static fm_status parse_lines(fm_csv *csv, size_t bytes, fm_error *err)
{
    bytes = fm_min(bytes, csv->rest.length);
    FM_TRY(fm_allocated(fm_buffer_room(&csv->text, bytes + 1) != NULL, err));
    struct csv_parser parser;
    csv_init(&parser, CSV_REPALL_NL);
    csv_set_delim(&parser, (unsigned char)csv->separator);
    csv_set_realloc_func(&parser, resize_field);
    csv_set_free_func(&parser, fm_free);
    csv_set_blk_size(&parser, bytes / 8 + 128); /* It grows by blocks, not by doubling. */

    csv_builder builder = {.csv = csv, .row.first = csv->ends.count};
    const size_t left = csv->rest.length - bytes;
    for (fm_span line;
         !builder.failed && csv->rest.length > left && fm_text_next_line(&csv->rest, &line);) {
        csv->lines++;
        const bool starts_row = builder.row.line == 0;
        if (starts_row)
            builder.row.line = csv->lines;
        if (!starts_row || !split_plain_row(line, &builder))
            feed_line(&parser, line, &builder);
    }
    csv_free(&parser);

    FM_TRY(fm_allocated(!builder.failed && !csv->text.failed, err));
    if (builder.row.line != 0)
        return fm_refuse(err, ((fm_place){csv->file, builder.row.line}),
                         "a quote in this row is never closed; close it, or double a quote that "
                         "belongs to the text");
    return FM_OK;
}

/* Whether each line is a row, and no cell can cast doubt on the decimal point. */
static bool is_plain(fm_span text, char separator)
{
    return separator != ';' && !memchr(text.at, '"', text.length) &&
           (separator == ',' || !memchr(text.at, ',', text.length));
}

/* .xlsx and .ods files are ZIP archives, and .xls files Microsoft's compound documents. */
static bool is_workbook(fm_span text)
{
    const fm_span start = {text.at, fm_min(text.length, 4)};
    return fm_span_is(start, "PK\3\4") || fm_span_is(start, "\xD0\xCF\x11\xE0");
}

static fm_status parse(fm_span text, const char *file, bool in_portions, fm_csv *csv, fm_error *err)
{
    csv->file = file;
    csv->separator = choose_separator(text);
    csv->rows.count = csv->ends.count = csv->body = csv->lines = 0;
    csv->rest = text;
    if (is_workbook(text))
        return fm_refuse(err, ((fm_place){file, 0}),
                         "this is a spreadsheet's own file, or an archive; save the sheet as CSV");
    fm_buffer_truncate(&csv->text, 0);

    const bool may_stop =
        in_portions && text.length > PORTION_BYTES && is_plain(text, csv->separator);
    FM_TRY(parse_lines(csv, may_stop ? PORTION_BYTES : text.length, err));
    if (may_stop && csv->rows.count <= FM_CSV_ROWS_SEARCHED) /* The header may be yet to come. */
        FM_TRY(parse_lines(csv, text.length, err));
    csv->decimal_mark = fm_csv_find_decimal_mark(csv);
    return FM_OK;
}

fm_status fm_csv_parse(fm_span text, const char *file, fm_csv *csv, fm_error *err)
{
    return parse(text, file, false, csv, err);
}

fm_status fm_csv_parse_start(fm_span text, const char *file, fm_csv *csv, fm_error *err)
{
    return parse(text, file, true, csv, err);
}

fm_status fm_csv_parse_more(fm_csv *csv, fm_error *err)
{
    if (csv->body < csv->rows.count) {
        csv->ends.count = csv->rows.at[csv->body].first;
        csv->rows.count = csv->body;
        fm_buffer_truncate(&csv->text, csv->ends.count > 0 ? csv->ends.at[csv->ends.count - 1] : 0);
    }
    return parse_lines(csv, PORTION_BYTES, err);
}

fm_status fm_csv_load(const fm_context *context, const char *path, const char *encoding,
                      fm_csv *csv, fm_error *err)
{
    fm_buffer text = {0};
    fm_status status = fm_text_read(context, path, encoding, &text, err);
    if (status == FM_OK)
        status = fm_csv_parse(fm_buffer_span(&text), path, csv, err);
    fm_buffer_release(&text);
    return status;
}

void fm_csv_release(fm_csv *csv)
{
    fm_free(csv->rows.at);
    fm_free(csv->ends.at);
    fm_buffer_release(&csv->text);
    *csv = (fm_csv){0};
}

/* ---- Cells */

fm_span fm_csv_cell(const fm_csv *csv, size_t row, size_t column)
{
    if (column >= csv->rows.at[row].width)
        return (fm_span){"", 0};
    const size_t cell = csv->rows.at[row].first + column;
    const size_t start = cell > 0 ? csv->ends.at[cell - 1] : 0;
    return (fm_span){csv->text.at + start, csv->ends.at[cell] - start - 1};
}

fm_status fm_csv_name(const fm_csv *csv, size_t row, size_t column, fm_span *name, fm_error *err)
{
    *name = fm_csv_cell(csv, row, column);
    return fm_text_check(*name, fm_csv_place(csv, row), err);
}

bool fm_csv_is_number(const fm_csv *csv, size_t row, size_t column)
{
    return is_number(fm_csv_cell(csv, row, column));
}

void fm_csv_join_words(fm_csv *csv, size_t row, size_t column)
{
    fm_csv_row *it = &csv->rows.at[row];
    if (csv->separator != ' ' || column >= it->width || fm_csv_is_number(csv, row, column))
        return;
    size_t *ends = csv->ends.at + it->first;
    size_t last = column;
    for (; last + 1 < it->width && !fm_csv_is_number(csv, row, last + 1); last++)
        csv->text.at[ends[last] - 1] = ' ';
    memmove(ends + column, ends + last, (it->width - last) * sizeof *ends);
    it->width -= last - column;
}
