/* Scoring the operands TRUTH PRED..., for the commands that start from models' results. */
#ifndef CLI_MODELS_H
#define CLI_MODELS_H

#include <fruitmetrics/report.h>

#include "heatmaps.h"
#include "loading.h"
#include "scoring.h"
#include "tiling.h"

typedef struct cli_models {
    cli_loading loading;
    cli_scoring scoring;
    cli_heatmaps heatmaps;
    fm_tile_options tiles;
    cli_texts names;

    bool needs_datasets; /* Keep `truth`, and each model's predictions. */
    bool needs_shapes;   /* Read polygons and masks, even if they are not matched. */

    /* Filled by cli_models_score(). */
    fm_load_options reading; /* Of the predictions. */
    fm_dataset *truth;
    fm_model *at;
    size_t count;
    fm_report *report; /* Made by cli_models_report(). */
} cli_models;

extern const cli_group cli_model_flags;

/* The groups of a command whose settings begin with a cli_models. */
/* clang-format off */
#define CLI_MODEL_GROUPS                                     \
    {&cli_matching_flags, offsetof(cli_models, scoring)},    \
    {&cli_class_flags, offsetof(cli_models, scoring)},       \
    {&cli_loading_flags, offsetof(cli_models, loading)},     \
    {&cli_prediction_flags, offsetof(cli_models, loading)},  \
    {&cli_model_flags, 0},                                   \
    {&cli_tile_flags, offsetof(cli_models, tiles)},          \
    {&cli_heatmap_flags, offsetof(cli_models, heatmaps)}
/* clang-format on */

void cli_models_init(cli_models *models);

/* Release them after a failure too. */
fm_status cli_models_score(cli_session *session, cli_models *models);

/* Scores the models and makes their report, which is also written if there is a `folder`. */
fm_status cli_models_report(cli_session *session, cli_models *models, fm_report_options options,
                            const char *folder);

void cli_models_release(cli_models *models);

#endif
