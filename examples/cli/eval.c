/* fruitmetrics eval TRUTH PRED... */
#include "models.h"

typedef struct eval_settings {
    cli_models models;
    fm_report_options options;
    const char *report;
} eval_settings;

#define OPTION(member) CLI_FIELD(eval_settings, options.member)

static const cli_flag flags[] = {
    {"report", "DIR", "Also write a page, plots and tables for a paper into this folder.",
     CLI_FIELD(eval_settings, report)},
    {"details", NULL, "Also show COCO's statistics, thresholds, sizes and every count error.",
     OPTION(details)},
    {"per-image", NULL, "Also show each image's figures.", OPTION(per_image)},
    {"pr-curves", NULL, "Also show each class's precision and recall at every score.",
     OPTION(pr_curves)},
};

static const cli_group showing = CLI_GROUP("What to show", flags);

static void init(void *data)
{
    eval_settings *settings = data;
    cli_models_init(&settings->models);
    fm_report_options_init(&settings->options, sizeof settings->options);
}

static fm_status run(cli_session *session, void *data)
{
    eval_settings *settings = data;
    cli_models *models = &settings->models;
    fm_report *report = NULL;
    char *text = NULL;

    settings->options.truth_path = session->operands[0];
    settings->options.truth_loaded_with = &models->loading.truth;
    models->needs_datasets = settings->report != NULL;
    fm_status status = cli_models_score(session, models);
    if (status == FM_OK)
        status = fm_report_new(session->context, models->truth, models->at, models->count,
                               &settings->options, &report, session->err);
    if (status == FM_OK && settings->report)
        status = fm_report_write(session->context, report, settings->report, session->err);
    if (status == FM_OK)
        status = fm_report_render(session->context, report, session->output, &text, session->err);
    if (status == FM_OK)
        status = cli_print(session, text);
    fm_report_free(report);
    cli_models_release(models);
    return status;
}

const cli_command cli_command_eval = {
    .name = "eval",
    .operands = "TRUTH PRED...",
    .least_operands = 2,
    .most_operands = CLI_ANY_NUMBER,
    .summary = "score one or more models",
    .description =
        "Scores each model's predictions against the truth: AP; precision, recall and F1 "
        "at one confidence, with intervals; and the errors of its counts.",
    .example = "fruitmetrics eval data.yaml predictions.json --split test\n"
               "fruitmetrics eval instances.json yolo.json detr.json --protocol coco --report out",
    .groups = {{&showing, 0},
               {&cli_interval_flags, offsetof(cli_models, scoring)},
               CLI_MODEL_GROUPS},
    .settings_size = sizeof(eval_settings),
    .init = init,
    .run = run,
};
