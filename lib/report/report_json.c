/* A report's figures as JSON. */
#include <math.h>

#include "report/report_json.h"

void fm_tallies_write_json(fm_json_writer *json, const fm_tallies *tallies)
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

void fm_count_errors_write_json(fm_json_writer *json, const fm_count_errors *errors)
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
    fm_tallies_write_json(json, &summary->pooled);
    fm_json_write_interval(json, "precision_ci", summary->precision_ci);
    fm_json_write_interval(json, "recall_ci", summary->recall_ci);
    COUNT(summary, clusters);
    write_means(json, &summary->per_image);
    NUMBER(summary, counted);
    fm_count_errors_write_json(json, &summary->count);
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
        fm_tallies_write_json(json, &one->tallies);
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
        fm_tallies_write_json(json, &rows[i].tallies);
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
        fm_tallies_write_json(json, &sizes[i].tallies);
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
        fm_tallies_write_json(json, &images[i].tallies);
        fm_json_write_end(json);
    }
    fm_json_write_end(json);
}

static void write_calibration(fm_json_writer *json, const fm_result *result)
{
    fm_reliability_bin bins[FM_RELIABILITY_BINS];
    const double ece = fm_result_reliability(result, bins, FM_RELIABILITY_BINS);
    fm_json_write_number(json, "ece", ece);
    fm_json_write_array(json, "reliability", FM_JSON_LINES);
    for (size_t i = 0; !isnan(ece) && i < FM_RELIABILITY_BINS; i++) {
        fm_json_write_object(json, NULL, FM_JSON_INLINE);
        COUNT(&bins[i], detections);
        NUMBER(&bins[i], mean_score);
        NUMBER(&bins[i], precision);
        fm_json_write_end(json);
    }
    fm_json_write_end(json);
}

static void write_judgements(fm_json_writer *json, const fm_result *result,
                             const fm_diagnosis *diagnosis)
{
    size_t count;
    const fm_image_result *images = fm_result_images(result, &count);
    const fm_class_result *classes = fm_result_classes(result, &count);
    const fm_judgement *judgements = fm_diagnosis_judgements(diagnosis, &count);
    const bool centres = fm_result_method(result)->options->match == FM_MATCH_CENTER;
    fm_json_write_array(json, "judgements", FM_JSON_LINES);
    for (size_t i = 0; i < count; i++) {
        const fm_judgement *judged = &judgements[i];
        const double box[] = {judged->box.x, judged->box.y, judged->box.w, judged->box.h};
        fm_json_write_object(json, NULL, FM_JSON_INLINE);
        fm_json_write_text(json, "image", images[judged->image].name);
        fm_json_write_text(json, "class", classes[judged->class_index].name);
        fm_json_write_text(json, "kind", fm_judgement_kind_name(judged->kind));
        NUMBER(judged, score);
        fm_json_write_number(json, centres ? "distance" : "iou", judged->closeness);
        fm_json_write_numbers(json, "box", box, FM_LENGTH(box));
        fm_json_write_end(json);
    }
    fm_json_write_end(json);
}

static void write_slicings(fm_json_writer *json, const fm_report *report, size_t model)
{
    fm_json_write_array(json, "by", FM_JSON_LINES);
    for (size_t by = 0; by < report->options.by_count; by++) {
        fm_json_write_object(json, NULL, FM_JSON_LINES);
        fm_slices_write_json(json, fm_report_slices(report, by)[model]);
        fm_json_write_end(json);
    }
    fm_json_write_end(json);
}

/* Precision and recall keep their Wilson intervals. */
static void write_bootstrap(fm_json_writer *json, const fm_comparison *comparison, size_t model)
{
    for (fm_metric metric = 0; metric < FM_METRIC_COUNT; metric++) {
        char key[32];
        fm_snprintf(key, sizeof key, "%s_ci", fm_metric_name(metric));
        if (metric != FM_METRIC_PRECISION && metric != FM_METRIC_RECALL)
            fm_json_write_interval(json, key, fm_comparison_figure(comparison, model, metric).ci);
    }
}

static void write_findings(fm_json_writer *json, const fm_report *report, size_t model)
{
    const fm_result *result = report->models[model].result;
    if (report->findings.comparison)
        write_bootstrap(json, report->findings.comparison, model);
    if (report->options.by_count > 0)
        write_slicings(json, report, model);
    if (report->options.errors) {
        fm_diagnosis_write_json(json, report->findings.diagnoses[model]);
        write_calibration(json, result);
    }
    if (report->options.per_detection)
        write_judgements(json, result, report->findings.diagnoses[model]);
}

static void write_model(fm_json_writer *json, const fm_report *report, const fm_model *model)
{
    const fm_method *method = fm_model_method(model);
    fm_json_write_object(json, NULL, FM_JSON_LINES);
    TEXT(model, name);
    NUMBER(method->options, conf);
    fm_json_write_text(json, "assignment", fm_assignment_name(method->assignment));
    write_summary(json, fm_model_summary(model));
    write_classes(json, model->result, report->options.pr_curves);
    write_thresholds(json, model->result);
    write_sizes(json, model->result);
    if (report->options.per_image)
        write_images(json, model->result);
    write_findings(json, report, (size_t)(model - report->models));
    fm_json_write_end(json);
}

void fm_report_write_json(fm_json_writer *json, const void *data)
{
    const fm_report *report = data;
    const fm_summary *summary = fm_model_summary(report->models);
    TEXT(fm_model_method(report->models)->options, protocol);
    COUNT(summary, images);
    NUMBER(summary, objects);
    fm_report_write_settings(json, report);
    fm_json_write_array(json, "models", FM_JSON_LINES);
    for (size_t i = 0; i < report->count; i++)
        write_model(json, report, &report->models[i]);
    fm_json_write_end(json);
    if (!report->findings.comparison)
        return;
    fm_json_write_object(json, "comparison", FM_JSON_LINES);
    fm_comparison_write_json(json, report->findings.comparison);
    fm_json_write_end(json);
}
