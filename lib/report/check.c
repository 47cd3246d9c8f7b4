/* A check as tables and as JSON. */
#include "dataset/check.h"
#include "report/document.h"

static size_t objects_of_class(const fm_check *check, size_t dataset, size_t class_index)
{
    const fm_checked *it = &check->datasets.at[dataset];
    return class_index < it->class_objects.count ? it->class_objects.at[class_index] : 0;
}

/* ---- For people */

static fm_table *start_summaries(fm_document *document, const fm_check *check, const char *name,
                                 const char *heading)
{
    static const fm_table_column COLUMNS[] = {
        {"images", "Images", FM_CELL_NUMBER, 0},
        {"objects", "Objects", FM_CELL_NUMBER, 0},
        {"per_image_mean", "Per image", FM_CELL_NUMBER, 2},
        {"per_image_deviation", "SD", FM_CELL_NUMBER, 2},
        {"width_mean", "Width", FM_CELL_NUMBER, 1},
        {"width_deviation", "SD", FM_CELL_NUMBER, 1},
        {"height_mean", "Height", FM_CELL_NUMBER, 1},
        {"height_deviation", "SD", FM_CELL_NUMBER, 1},
    };
    fm_table *table = fm_document_table(document, name);
    fm_table_add_column(table, (fm_table_column){"name", heading, FM_CELL_TEXT, 0});
    fm_table_add_columns(table, COLUMNS, FM_LENGTH(COLUMNS));
    fm_table_add_column(table,
                        (fm_table_column){"counted", check->total.counted > 0 ? "Counted" : NULL,
                                          FM_CELL_NUMBER, 0});
    return table;
}

static void add_summary(fm_table *table, const char *name, fm_check_summary it)
{
    const fm_spread spreads[] = {it.per_image, it.width, it.height};
    fm_table_add_text(table, name ? name : it.name);
    fm_table_add_count(table, it.images);
    fm_table_add_count(table, it.objects);
    for (size_t i = 0; i < FM_LENGTH(spreads); i++) {
        fm_table_add_number(table, spreads[i].mean);
        fm_table_add_number(table, spreads[i].deviation);
    }
    fm_table_add_number(table, it.counted);
}

static void describe_datasets(fm_document *document, const fm_check *check)
{
    fm_table *table = start_summaries(document, check, "datasets", "Dataset");
    for (size_t i = 0; i < check->datasets.count; i++)
        add_summary(table, NULL, fm_check_dataset(check, i));
    if (check->classes.count < 2)
        return;

    table = fm_document_table(document, "balance");
    fm_table_add_column(table, (fm_table_column){"name", "Objects of", FM_CELL_TEXT, 0});
    for (size_t i = 0; i < check->datasets.count; i++) {
        const char *name = fm_check_dataset(check, i).name;
        fm_table_add_column(table, (fm_table_column){name, name, FM_CELL_NUMBER, 0});
    }
    for (size_t k = 0; k < check->classes.count; k++) {
        fm_table_add_text(table, fm_check_class(check, k).name);
        for (size_t i = 0; i < check->datasets.count; i++)
            fm_table_add_count(table, objects_of_class(check, i, k));
    }
}

static void describe_findings(fm_document *document, const fm_check *check)
{
    const fm_table_column columns[] = {
        {"dataset", check->datasets.count > 1 ? "Dataset" : NULL, FM_CELL_TEXT, 0},
        {"count", "Count", FM_CELL_NUMBER, 0},
        {"what", "Finding", FM_CELL_TEXT, 0},
        {"first", "First at", FM_CELL_TEXT, 0},
    };
    fm_table *table = fm_document_table(document, "findings");
    fm_table_add_columns(table, columns, FM_LENGTH(columns));
    for (size_t i = 0; i < check->findings.count; i++) {
        const fm_finding it = fm_check_finding(check, i);
        fm_table_add_text(table, fm_check_dataset(check, it.dataset).name);
        fm_table_add_count(table, it.count);
        if (it.other == it.dataset)
            fm_table_add_text(table, it.what);
        else
            fm_table_add_printf(table, "%s %s", it.what, fm_check_dataset(check, it.other).name);
        fm_table_add_text(table, it.first);
    }
}

static void describe(fm_document *document, const void *result)
{
    const fm_check *check = result;
    fm_table *table = start_summaries(document, check, "classes", "Class");
    for (size_t i = 0; i < check->classes.count; i++)
        add_summary(table, NULL, fm_check_class(check, i));
    add_summary(table, "(all)", fm_check_total(check));
    fm_document_sentence(
        document,
        "Sizes are in pixels. For a class, the mean per image is over the images that have it.");

    if (check->datasets.count > 1)
        describe_datasets(document, check);
    if (check->findings.count > 0)
        describe_findings(document, check);
    else
        fm_document_sentence(document, "No fault was found.");
}

/* ---- JSON */

static void write_spread(fm_json_writer *json, const char *key, fm_spread it)
{
    fm_json_write_object(json, key, FM_JSON_INLINE);
    fm_json_write_number(json, "mean", it.mean);
    fm_json_write_number(json, "deviation", it.deviation);
    fm_json_write_end(json);
}

static void write_summary(fm_json_writer *json, fm_check_summary it)
{
    fm_json_write_count(json, "images", it.images);
    fm_json_write_count(json, "objects", it.objects);
    write_spread(json, "per_image", it.per_image);
    write_spread(json, "width", it.width);
    write_spread(json, "height", it.height);
    fm_json_write_number(json, "counted", it.counted);
}

static void write_dataset(fm_json_writer *json, const fm_check *check, size_t index)
{
    fm_json_write_object(json, NULL, FM_JSON_INLINE);
    fm_json_write_text(json, "name", fm_check_dataset(check, index).name);
    fm_json_write_text(json, "format", check->datasets.at[index].format);
    write_summary(json, fm_check_dataset(check, index));
    fm_json_write_array(json, "class_objects", FM_JSON_INLINE);
    for (size_t k = 0; k < check->classes.count; k++)
        fm_json_write_count(json, NULL, objects_of_class(check, index, k));
    fm_json_write_end(json);
    fm_json_write_end(json);
}

static void write_finding(fm_json_writer *json, const fm_check *check, fm_finding it)
{
    fm_json_write_object(json, NULL, FM_JSON_INLINE);
    fm_json_write_text(json, "dataset", fm_check_dataset(check, it.dataset).name);
    fm_json_write_text(json, "code", it.code);
    fm_json_write_text(json, "what", it.what);
    fm_json_write_text(json, "other",
                       it.other == it.dataset ? NULL : fm_check_dataset(check, it.other).name);
    fm_json_write_count(json, "count", it.count);
    fm_json_write_text(json, "first", it.first);
    fm_json_write_end(json);
}

static void write_json(fm_json_writer *json, const void *result)
{
    const fm_check *check = result;
    write_summary(json, fm_check_total(check));
    fm_json_write_array(json, "classes", FM_JSON_LINES);
    for (size_t i = 0; i < check->classes.count; i++) {
        fm_json_write_object(json, NULL, FM_JSON_INLINE);
        fm_json_write_text(json, "name", fm_check_class(check, i).name);
        write_summary(json, fm_check_class(check, i));
        fm_json_write_end(json);
    }
    fm_json_write_end(json);

    fm_json_write_array(json, "datasets", FM_JSON_LINES);
    for (size_t i = 0; i < check->datasets.count; i++)
        write_dataset(json, check, i);
    fm_json_write_end(json);

    fm_json_write_array(json, "findings", FM_JSON_LINES);
    for (size_t i = 0; i < check->findings.count; i++)
        write_finding(json, check, fm_check_finding(check, i));
    fm_json_write_end(json);
}

fm_status fm_check_render(const fm_context *context, const fm_check *check, fm_output output,
                          char **text, fm_error *err)
{
    static const fm_renderer RENDERER = {describe, write_json};
    return fm_render(context, &RENDERER, check, output, text, err);
}
