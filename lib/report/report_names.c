/* Naming models by their paths. "a.json" and "b.json" become "a" and "b"; where the last parts are
 * alike, "runs/v8/labels" and "runs/v11/labels" become "v8" and "v11". */
#include "report/report.h"

/* A folder may well be called "yolov8.1". */
static bool is_file_extension(fm_span extension)
{
    return fm_is_one_of(extension, "json jsonl csv tsv txt xml yaml yml npy npz png");
}

/* The part of a path that is `up` folders from its end. Empty if there is none. */
static fm_span part_of(const char *text, size_t up)
{
    fm_span path = fm_span_of(text);
    while (path.length > 1 && path.at[path.length - 1] == '/')
        path.length--;
    if (up == 0 && is_file_extension(fm_path_extension(path)))
        return fm_path_stem(path);
    for (; up > 0; up--)
        path = fm_path_folder(path);
    return fm_path_name(path);
}

static bool part_tells_apart(const fm_report *report, const fm_model *model, size_t up)
{
    for (const fm_model *other = report->models; other < fm_report_end(report); other++) {
        const bool rival = other != model && !other->name &&
                           fm_span_equal(part_of(other->path, 0), part_of(model->path, 0));
        if (rival && fm_span_equal(part_of(other->path, up), part_of(model->path, up)))
            return false;
    }
    return true;
}

static fm_span name_from_path(const fm_report *report, const fm_model *model)
{
    for (size_t up = 0; part_of(model->path, up).length > 0; up++)
        if (part_tells_apart(report, model, up))
            return part_of(model->path, up);
    return fm_span_of(model->path);
}

/* Adds a name that is new, so that the names' numbers follow the models' order. */
static bool add_name(fm_report *report, size_t index, fm_buffer *name)
{
    const fm_model *model = &report->models[index];
    fm_buffer_truncate(name, 0);
    fm_buffer_put_span(name, model->name ? fm_span_of(model->name) : name_from_path(report, model));
    if (name->length == 0)
        fm_buffer_printf(name, "model %zu", index + 1);
    while (!name->failed && fm_strings_find(&report->names, fm_buffer_span(name)) != FM_NONE)
        fm_buffer_printf(name, " (%zu)", index + 1);
    return !name->failed && fm_strings_add(&report->names, fm_buffer_span(name)) != FM_NONE;
}

fm_status fm_report_name_models(fm_report *report, fm_error *err)
{
    fm_buffer name = {0};
    bool added = true;
    for (size_t i = 0; added && i < report->count; i++)
        added = add_name(report, i, &name) &&
                fm_strings_add(&report->paths, fm_span_of(report->models[i].path)) != FM_NONE;
    fm_buffer_release(&name);
    report->name_list = (const char **)fm_alloc(report->count, sizeof *report->name_list);
    FM_TRY(fm_allocated(added && report->name_list, err));

    for (size_t i = 0; i < report->count; i++) {
        fm_model *model = &report->models[i];
        model->name = fm_strings_text(&report->names, (uint32_t)i + 1);
        report->name_list[i] = model->name;
        if (model->path)
            model->path = fm_strings_text(&report->paths,
                                          fm_strings_find(&report->paths, fm_span_of(model->path)));
    }
    return FM_OK;
}
