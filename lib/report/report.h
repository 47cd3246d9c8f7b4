/* What a report holds, and the parts that it is written from. */
#ifndef FM_REPORT_REPORT_H
#define FM_REPORT_REPORT_H

#include <fruitmetrics/report.h>

#include "base/strings.h"
#include "report/document.h"

struct fm_report {
    fm_report_options options;
    const fm_dataset *truth;
    fm_model *models; /* Each has a name. */
    size_t count;
    bool ranked, located; /* As in fm_method, of any model. */
    fm_strings names, paths;
};

static inline const fm_model *fm_report_end(const fm_report *report)
{
    return report->models + report->count;
}

static inline const fm_summary *fm_model_summary(const fm_model *model)
{
    return fm_result_summary(model->result);
}

static inline const fm_method *fm_model_method(const fm_model *model)
{
    return fm_result_method(model->result);
}

/* report_names.c: gives the models their own copies of their names and paths. */
fm_status fm_report_name_models(fm_report *report, fm_error *err);

/* report_method.c: sentences on the data and the rules. */
void fm_report_describe_method(fm_document *document, const fm_report *report);

/* report_tables.c */
void fm_report_add_models(fm_document *document, const fm_report *report);
void fm_report_add_classes(fm_document *document, const fm_report *report);
void fm_report_add_coco(fm_document *document, const fm_report *report);
void fm_report_add_thresholds(fm_document *document, const fm_report *report);
void fm_report_add_sizes(fm_document *document, const fm_report *report);
void fm_report_add_counts(fm_document *document, const fm_report *report);
void fm_report_add_means(fm_document *document, const fm_report *report);
void fm_report_fill_images(fm_table *table, const fm_report *report);
void fm_report_fill_curves(fm_table *table, const fm_report *report);

/* report_plots.c and report_worst.c */
void fm_report_add_plots(fm_document *document, const fm_report *report);
fm_status fm_report_add_worst(const fm_context *context, fm_document *document,
                              const fm_report *report, fm_error *err);

/* report_json.c */
void fm_report_write_json(fm_json_writer *json, const void *data);

#endif
