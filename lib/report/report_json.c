/* A report as JSON. Scripts are written against these keys: add to them, and rename none. */
#include "report/report.h"

/* A field of a struct, under its own name. */
#define NUMBER(from, field) fm_json_write_number(json, #field, (from)->field)
#define COUNT(from, field) fm_json_write_count(json, #field, (from)->field)
#define BOOL(from, field) fm_json_write_bool(json, #field, (from)->field)
#define TEXT(from, field) fm_json_write_text(json, #field, (from)->field)

static const char *const assignments[] = {
    [FM_ASSIGN_AUTO] = "auto", [FM_ASSIGN_SCORE] = "score", [FM_ASSIGN_OPTIMAL] = "optimal"};

/* ---- Settings */

static void write_if(fm_json_writer *json, const char *key, bool applies, double value)
{
    if (applies)
        fm_json_write_number(json, key, value);
    else
        fm_json_write_null(json, key);
}

static void write_matching(fm_json_writer *json, const fm_eval_options *options)
{
    static const char *const matches[] = {
        [FM_MATCH_BOX] = "box", [FM_MATCH_MASK] = "mask", [FM_MATCH_CENTER] = "center"};
    const bool centres = options->match == FM_MATCH_CENTER;
    fm_json_write_text(json, "match", matches[options->match]);
    fm_json_write_text(json, "assignment", assignments[options->assignment]);
    write_if(json, "iou", !centres, options->iou);
    write_if(json, "radius", centres && options->radius > 0, options->radius);
    write_if(json, "radius_rel", centres && options->radius == 0, options->radius_rel);
    NUMBER(options, conf);
    fm_json_write_object(json, "class_conf", FM_JSON_INLINE);
    for (size_t i = 0; i < options->class_conf_count; i++)
        fm_json_write_number(json, options->class_conf_names[i], options->class_confs[i]);
    fm_json_write_end(json);
    BOOL(options, keep_difficult);
}

static void write_protocol(fm_json_writer *json, const fm_method *method)
{
    static const char *const interpolations[] = {[FM_AP_101_POINT] = "101-point",
                                                 [FM_AP_11_POINT] = "11-point",
                                                 [FM_AP_ALL_POINT] = "all-point",
                                                 [FM_AP_ULTRALYTICS] = "ultralytics",
                                                 [FM_AP_ULTRALYTICS_8_3] = "ultralytics-8.3",
                                                 [FM_AP_TRAPEZOID] = "trapezoid"};
    fm_json_write_text(json, "interpolation", interpolations[method->interpolation]);
    fm_json_write_numbers(json, "thresholds", method->thresholds, method->listed);
    BOOL(method, averaged);
    fm_json_write_array(json, "caps", FM_JSON_INLINE);
    for (size_t i = 0; i < method->cap_count; i++)
        write_if(json, NULL, method->caps[i] != FM_NONE, method->caps[i]);
    fm_json_write_end(json);
    if (method->options->recall_step_count > 0)
        fm_json_write_numbers(json, "recall_steps", method->recall_steps,
                              method->recall_step_count);
    else
        fm_json_write_null(json, "recall_steps");
}

static void write_settings(fm_json_writer *json, const fm_report *report)
{
    const fm_method *method = fm_model_method(report->models);
    const fm_eval_options *options = method->options;
    fm_json_write_object(json, "settings", FM_JSON_LINES);
    fm_json_write_text(json, "version", fm_version());
    write_matching(json, options);
    write_protocol(json, method);
    fm_json_write_text(json, "interval",
                       options->interval == FM_INTERVAL_WILSON ? "wilson" : "cluster");
    NUMBER(options, level);
    write_if(json, "z", options->z > 0, options->z);
    TEXT(options, group_by);
    TEXT(options, manifest);
    TEXT(options, classes);
    TEXT(options, class_map);
    write_if(json, "class_offset", options->has_class_offset, (double)options->class_offset);
    BOOL(options, single_class);
    BOOL(options, skip_unknown_images);
    fm_json_write_end(json);
}

/* ---- Figures */

static void write_tallies(fm_json_writer *json, const fm_tallies *tallies)
{
    NUMBER(tallies, tp);
    NUMBER(tallies, fp);
    NUMBER(tallies, fn);
    NUMBER(tallies, duplicates);
    NUMBER(tallies, precision);
    NUMBER(tallies, recall);
    NUMBER(tallies, f1);
}

static void write_means(fm_json_writer *json, const fm_image_means *means)
{
    fm_json_write_object(json, "per_image", FM_JSON_LINES);
    NUMBER(means, precision);
    NUMBER(means, recall);
    NUMBER(means, f1);
    COUNT(means, precision_skipped);
    COUNT(means, recall_skipped);
    COUNT(means, f1_skipped);
    fm_json_write_end(json);
}

static void write_count_errors(fm_json_writer *json, const fm_count_errors *errors)
{
    fm_json_write_object(json, "count", FM_JSON_LINES);
    NUMBER(errors, mae);
    NUMBER(errors, rmse);
    NUMBER(errors, bias);
    NUMBER(errors, relative_bias);
    NUMBER(errors, wape);
    NUMBER(errors, mape);
    NUMBER(errors, r2);
    NUMBER(errors, pearson_r2);
    NUMBER(errors, slope);
    fm_json_write_end(json);
}

static void write_summary(fm_json_writer *json, const fm_summary *summary)
{
    COUNT(summary, detections);
    NUMBER(summary, ap);
    NUMBER(summary, ap50);
    NUMBER(summary, ap75);
    fm_json_write_numbers(json, "coco", summary->coco, FM_COCO_STATISTICS);
    NUMBER(summary, pr_auc);
    write_tallies(json, &summary->pooled);
    fm_json_write_interval(json, "precision_ci", summary->precision_ci);
    fm_json_write_interval(json, "recall_ci", summary->recall_ci);
    COUNT(summary, clusters);
    write_means(json, &summary->per_image);
    NUMBER(summary, counted);
    write_count_errors(json, &summary->count);
    NUMBER(summary, lowest_score);
    COUNT(summary, most_per_image);
}

static void write_curve(fm_json_writer *json, const fm_result *result, size_t class_index)
{
    fm_curve curve = {0};
    const size_t threshold = fm_result_method(result)->operating;
    json->out->failed |= fm_result_curve(result, class_index, threshold, &curve, NULL) != FM_OK;
    fm_json_write_object(json, "curve", FM_JSON_INLINE);
    fm_json_write_numbers(json, "score", curve.score, curve.count);
    fm_json_write_numbers(json, "precision", curve.precision, curve.count);
    fm_json_write_numbers(json, "recall", curve.recall, curve.count);
    fm_json_write_end(json);
    fm_curve_release(&curve);
}

static void write_classes(fm_json_writer *json, const fm_result *result, bool with_curves)
{
    size_t count;
    const fm_class_result *classes = fm_result_classes(result, &count);
    fm_json_write_array(json, "classes", FM_JSON_LINES);
    for (size_t i = 0; i < count; i++) {
        const fm_class_result *one = &classes[i];
        fm_json_write_object(json, NULL, FM_JSON_INLINE);
        TEXT(one, name);
        if (one->has_id)
            fm_json_write_integer(json, "id", one->id);
        else
            fm_json_write_null(json, "id");
        COUNT(one, objects);
        COUNT(one, detections);
        NUMBER(one, conf);
        NUMBER(one, ap);
        NUMBER(one, ap50);
        NUMBER(one, ap75);
        NUMBER(one, pr_auc);
        write_tallies(json, &one->tallies);
        if (with_curves)
            write_curve(json, result, i);
        fm_json_write_end(json);
    }
    fm_json_write_end(json);
}

static void write_thresholds(fm_json_writer *json, const fm_result *result)
{
    size_t count;
    const fm_threshold_result *rows = fm_result_thresholds(result, &count);
    fm_json_write_array(json, "thresholds", FM_JSON_LINES);
    for (size_t i = 0; i < count; i++) {
        fm_json_write_object(json, NULL, FM_JSON_INLINE);
        NUMBER(&rows[i], threshold);
        NUMBER(&rows[i], ap);
        write_tallies(json, &rows[i].tallies);
        fm_json_write_end(json);
    }
    fm_json_write_end(json);
}

static void write_sizes(fm_json_writer *json, const fm_result *result)
{
    size_t count;
    const fm_size_result *sizes = fm_result_sizes(result, &count);
    fm_json_write_array(json, "sizes", FM_JSON_LINES);
    for (size_t i = 0; i < count; i++) {
        fm_json_write_object(json, NULL, FM_JSON_INLINE);
        TEXT(&sizes[i], name);
        NUMBER(&sizes[i], low);
        NUMBER(&sizes[i], high);
        NUMBER(&sizes[i], objects);
        NUMBER(&sizes[i], ap);
        NUMBER(&sizes[i], ar);
        write_tallies(json, &sizes[i].tallies);
        fm_json_write_end(json);
    }
    fm_json_write_end(json);
}

static void write_images(fm_json_writer *json, const fm_result *result)
{
    size_t count;
    const fm_image_result *images = fm_result_images(result, &count);
    fm_json_write_array(json, "images", FM_JSON_LINES);
    for (size_t i = 0; i < count; i++) {
        fm_json_write_object(json, NULL, FM_JSON_INLINE);
        TEXT(&images[i], name);
        COUNT(&images[i], cluster);
        NUMBER(&images[i], objects);
        NUMBER(&images[i], counted);
        write_tallies(json, &images[i].tallies);
        fm_json_write_end(json);
    }
    fm_json_write_end(json);
}

static void write_model(fm_json_writer *json, const fm_report *report, const fm_model *model)
{
    const fm_method *method = fm_model_method(model);
    fm_json_write_object(json, NULL, FM_JSON_LINES);
    TEXT(model, name);
    TEXT(model, path);
    NUMBER(method->options, conf);
    fm_json_write_text(json, "assignment", assignments[method->assignment]);
    write_summary(json, fm_model_summary(model));
    write_classes(json, model->result, report->options.pr_curves);
    write_thresholds(json, model->result);
    write_sizes(json, model->result);
    if (report->options.per_image)
        write_images(json, model->result);
    fm_json_write_end(json);
}

void fm_report_write_json(fm_json_writer *json, const void *data)
{
    const fm_report *report = data;
    const fm_summary *summary = fm_model_summary(report->models);
    TEXT(fm_model_method(report->models)->options, protocol);
    COUNT(summary, images);
    NUMBER(summary, objects);
    write_settings(json, report);
    fm_json_write_array(json, "models", FM_JSON_LINES);
    for (size_t i = 0; i < report->count; i++)
        write_model(json, report, &report->models[i]);
    fm_json_write_end(json);
}
