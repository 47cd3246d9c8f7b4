/* Counts as tables and as JSON. */
#include "count/counts.h"
#include "report/orchard.h"

/* Means of sides, and the sums of density maps, are not whole. */
static int decimals_of(const fm_counts *counts, fm_unit unit)
{
    const size_t cells = fm_counts_size(counts, unit) * fm_counts_class_count(counts);
    for (size_t i = 0; i < cells; i++) {
        if (counts->cells[unit][i] != floor(counts->cells[unit][i]))
            return 1;
    }
    return 0;
}

static double class_total(const fm_counts *counts, size_t class_index)
{
    const fm_unit unit = fm_counts_main_unit(counts);
    double total = 0;
    for (size_t i = 0; i < fm_counts_size(counts, unit); i++)
        total += fm_counts_cells(counts, unit, i)[class_index];
    return total;
}

/* A lone class would repeat the count. */
static size_t classes_shown(const fm_counts *counts)
{
    return fm_counts_class_count(counts) > 1 ? fm_counts_class_count(counts) : 0;
}

static void add_columns(fm_table *table, const fm_counts *counts, fm_unit unit)
{
    const int decimals = decimals_of(counts, unit);
    if (unit != FM_UNIT_IMAGE)
        fm_orchard_add_columns(table, &counts->trees, unit);
    else if (counts->min_frames > 0)
        fm_table_add_column(table, (fm_table_column){"video", "Video", FM_CELL_TEXT, 0});
    else
        fm_table_add_column(table, (fm_table_column){"image", "Image", FM_CELL_TEXT, 0});
    fm_table_add_column(table, (fm_table_column){"count", "Count", FM_CELL_NUMBER, decimals});

    for (size_t i = 0; i < classes_shown(counts); i++) {
        char key[256];
        const char *name = fm_counts_class_name(counts, i);
        fm_snprintf(key, sizeof key, "class_%s", name);
        fm_table_add_column(table, (fm_table_column){key, name, FM_CELL_NUMBER, decimals});
    }
}

static void add_table(fm_document *document, const fm_counts *counts, fm_unit unit)
{
    fm_table *table = fm_document_table(document, fm_unit_plural(unit));
    add_columns(table, counts, unit);
    for (size_t i = 0; i < fm_counts_size(counts, unit); i++) {
        const fm_counts_part part = fm_counts_at(counts, unit, i);
        if (unit == FM_UNIT_IMAGE)
            fm_table_add_text(table, part.name);
        else
            fm_orchard_add_cells(table, &counts->trees, unit, i);
        fm_table_add_number(table, part.count);
        for (size_t k = 0; k < classes_shown(counts); k++)
            fm_table_add_number(table, part.by_class[k]);
    }
}

static void describe_total(fm_document *document, const fm_counts *counts)
{
    const int decimals = decimals_of(counts, fm_counts_main_unit(counts));
    const size_t images = fm_counts_size(counts, FM_UNIT_IMAGE);
    const size_t trees = fm_counts_size(counts, FM_UNIT_TREE);
    fm_buffer *line = fm_document_sentence(
        document, "Total: %.*f fruit in %zu %s%s", decimals, fm_counts_total(counts), images,
        counts->min_frames ? "video" : "image", fm_plural(images));
    if (trees > 0)
        fm_buffer_printf(line, " of %zu tree%s with %zu side%s", trees, fm_plural(trees),
                         counts->sides, fm_plural(counts->sides));
    for (size_t i = 0; i < classes_shown(counts); i++)
        fm_buffer_printf(line, "%s%s: %.*f", i ? ", " : "; ", fm_counts_class_name(counts, i),
                         decimals, class_total(counts, i));
    fm_buffer_put_char(line, '.');
}

static void describe_rules(fm_document *document, const fm_counts *counts)
{
    const double *confs = counts->confs.at;
    if (counts->min_frames > 0)
        fm_document_sentence(document,
                             "Each track counts once, if it is seen in at least %u frame%s.",
                             counts->min_frames, fm_plural(counts->min_frames));
    if (counts->confs.count == 0 || isnan(confs[0]))
        return;
    bool one_for_all = true;
    for (size_t i = 0; i < counts->confs.count; i++)
        one_for_all &= confs[i] == confs[0];

    fm_buffer *line = fm_document_sentence(document, "Detections count from a score of");
    if (one_for_all)
        fm_buffer_printf(line, " %g", confs[0]);
    for (size_t i = 0; !one_for_all && i < counts->confs.count; i++)
        fm_buffer_printf(line, "%s %g for %s", i ? "," : "", confs[i],
                         fm_counts_class_name(counts, i));
    fm_buffer_put_char(line, '.');
}

/* The total comes last, where a terminal still shows it. */
static void describe(fm_document *document, const void *result)
{
    const fm_counts *counts = result;
    add_table(document, counts, fm_counts_main_unit(counts));
    for (fm_unit unit = FM_UNIT_ROW; unit <= FM_UNIT_BLOCK; unit++) {
        if (fm_counts_size(counts, unit) > 0)
            add_table(document, counts, unit);
    }
    describe_rules(document, counts);
    describe_total(document, counts);
}

static void write_level(fm_json_writer *json, const fm_counts *counts, fm_unit unit)
{
    fm_json_write_array(json, fm_unit_plural(unit), FM_JSON_LINES);
    for (size_t i = 0; i < fm_counts_size(counts, unit); i++) {
        const fm_counts_part part = fm_counts_at(counts, unit, i);
        fm_json_write_object(json, NULL, FM_JSON_INLINE);
        if (unit == FM_UNIT_IMAGE)
            fm_json_write_text(json, "name", part.name);
        else
            fm_orchard_write_names(json, &counts->trees, unit, i);
        fm_json_write_number(json, "count", part.count);
        fm_json_write_numbers(json, "by_class", part.by_class, fm_counts_class_count(counts));
        fm_json_write_end(json);
    }
    fm_json_write_end(json);
}

static void write_json(fm_json_writer *json, const void *result)
{
    const fm_counts *counts = result;
    fm_json_write_number(json, "total", fm_counts_total(counts));
    fm_json_write_number(json, "min_frames", counts->min_frames ? (double)counts->min_frames : NAN);
    fm_json_write_array(json, "classes", FM_JSON_LINES);
    for (size_t i = 0; i < fm_counts_class_count(counts); i++) {
        fm_json_write_object(json, NULL, FM_JSON_INLINE);
        fm_json_write_text(json, "name", fm_counts_class_name(counts, i));
        fm_json_write_number(json, "count", class_total(counts, i));
        fm_json_write_number(json, "conf", counts->confs.at[i]);
        fm_json_write_end(json);
    }
    fm_json_write_end(json);
    for (fm_unit unit = FM_UNIT_IMAGE; unit <= FM_UNIT_BLOCK; unit++)
        write_level(json, counts, unit);
}

fm_status fm_counts_render(const fm_context *context, const fm_counts *counts, fm_output output,
                           char **text, fm_error *err)
{
    static const fm_renderer renderer = {describe, write_json};
    return fm_render(context, &renderer, counts, output, text, err);
}

fm_status fm_counts_save(fm_context *context, const fm_counts *counts, fm_unit unit,
                         const char *path, fm_error *err)
{
    if ((unsigned)unit > FM_UNIT_BLOCK)
        return fm_fail(err, FM_ERROR_ARGUMENT, "%d is not an fm_unit", (int)unit);
    if (unit != FM_UNIT_IMAGE && fm_counts_size(counts, unit) == 0)
        return fm_fail(err, FM_ERROR_ARGUMENT, "there are no %s; give a --manifest that names them",
                       fm_unit_plural(unit));
    fm_document document = {0};
    add_table(&document, counts, unit);
    return fm_orchard_save(context, &document, path, err);
}
