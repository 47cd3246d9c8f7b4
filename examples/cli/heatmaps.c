#include "heatmaps.h"

#include <math.h>
#include <string.h>

/* A flag also overrides the settings that would otherwise take precedence over it. */
static void yield_to_flags(const cli_session *session, cli_heatmaps *heatmaps)
{
    if (heatmaps->scoring && cli_given(session, "conf"))
        heatmaps->scoring->class_conf_count = 0;
    if (heatmaps->scoring && cli_given(session, "radius-rel"))
        heatmaps->scoring->radius = 0;
    if (cli_given(session, "scale"))
        heatmaps->options.sigmoid = false;
    if (cli_given(session, "sigmoid"))
        heatmaps->options.scale = NAN;
    if (cli_given(session, "percentile") || cli_given(session, "deviations"))
        heatmaps->options.percentile = heatmaps->options.deviations = NAN;
}

static bool parse_settings(cli_session *session, const cli_flag *flag, const char *text,
                           void *field)
{
    cli_heatmaps *heatmaps = field;
    if (session->settings_file) {
        cli_fail(session, FM_ERROR_ARGUMENT, "--%s is given twice; give one file", flag->name);
        return false;
    }
    if (fm_settings_load(session->context, text, &session->settings_file, session->err) != FM_OK)
        return false;
    fm_settings_apply(session->settings_file, heatmaps->scoring, &heatmaps->options);
    yield_to_flags(session, heatmaps);
    return true;
}

#define OPTION(member) CLI_FIELD(cli_heatmaps, options.member)

static const cli_flag flags[] = {
    {"settings", "FILE", "Thresholds that `tune` wrote. Other flags override them.",
     .parse = parse_settings, .early = true},
    {"sigma", "S",
     "Read arrays and PNGs as heatmaps whose blobs have this deviation, in the map's pixels.",
     OPTION(sigma)},
    {"min-height", "H", "The least height of a peak. Default 0.25.", OPTION(min_height)},
    {"min-similarity", "S", "The least likeness to a blob; a perfect one has 0.447. Default 0.1.",
     OPTION(min_similarity)},
    {"min-distance", "PX", "The least distance between peaks, in the map's pixels. Default sigma.",
     OPTION(min_distance)},
    {"percentile", "P",
     "In place of the two fixed thresholds, keep peaks whose similarity is above this percentile "
     "of their map's. It finds fruit in an empty map.",
     OPTION(percentile)},
    {"deviations", "K", "Likewise, above the map's mean similarity plus K standard deviations.",
     OPTION(deviations)},
    {"scale", "V", "The value that stands for 1: 255. Default 1, or an integer type's largest.",
     OPTION(scale)},
    {"sigmoid", NULL, "The maps hold logits.", OPTION(sigmoid)},
    {"layout", "AXES", "The axes of arrays with several classes or maps: chw, hwc, nhw, nchw, ...",
     OPTION(layout)},
    {"density", NULL, "The maps are density maps, counted by their sums.", OPTION(density)},
};

const cli_group cli_heatmap_flags = CLI_GROUP("Heatmaps and settings", flags);

void cli_heatmaps_init(cli_heatmaps *heatmaps, fm_eval_options *scoring)
{
    fm_heatmap_options_init(&heatmaps->options, sizeof heatmaps->options);
    heatmaps->scoring = scoring;
}

const fm_heatmap_options *cli_heatmap_options(const cli_heatmaps *heatmaps)
{
    const fm_heatmap_options *options = &heatmaps->options;
    const double numbers[] = {options->sigma,        options->min_height, options->min_similarity,
                              options->min_distance, options->percentile, options->deviations,
                              options->scale};
    bool given = options->density || options->sigmoid || options->layout;
    for (size_t i = 0; i < CLI_LENGTH(numbers); i++)
        given |= !isnan(numbers[i]);
    return given ? options : NULL;
}

double cli_heatmap_conf(const cli_session *session, const cli_heatmaps *heatmaps,
                        const char *format, double conf)
{
    const fm_heatmap_options *options = &heatmaps->options;
    fm_eval_options saved = {.conf = NAN};
    if (session->settings_file && !cli_given(session, "min-height"))
        fm_settings_apply(session->settings_file, &saved, NULL);
    if (!format || strcmp(format, "heatmap") != 0 || cli_given(session, "conf") ||
        !isnan(saved.conf))
        return conf;
    if (!isnan(options->min_height))
        return options->min_height;
    return isnan(options->percentile) && isnan(options->deviations) ? conf : 0;
}
