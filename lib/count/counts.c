#include "count/counts.h"

#include "base/options.h"
#include "dataset/caps.h"
#include "dataset/lookup.h"

static const fm_count_options count_defaults = {.conf = 0.25, .min_frames = 1};

void fm_count_options_init(fm_count_options *options, size_t size)
{
    fm_options_init(options, size, &count_defaults, sizeof count_defaults);
}

static fm_status check_arguments(const fm_dataset *predictions, const fm_count_options *options,
                                 fm_error *err)
{
    if (!predictions || !predictions->sealed)
        return fm_fail(err, FM_ERROR_ARGUMENT, "the predictions must be a sealed dataset");
    bool confs_are_numbers = !isnan(options->conf);
    for (size_t i = 0; i < options->class_conf_count; i++)
        confs_are_numbers &= !isnan(options->class_confs[i]);
    if (!confs_are_numbers)
        return fm_fail(err, FM_ERROR_ARGUMENT, "--conf and --class-conf must be numbers");
    if (options->min_frames == 0)
        return fm_fail(err, FM_ERROR_ARGUMENT, "--min-frames must be at least 1");
    if ((unsigned)options->missing_side > FM_MISSING_ZERO ||
        (unsigned)options->repeated_side > FM_REPEATED_MAX)
        return fm_fail(err, FM_ERROR_ARGUMENT, "--missing-side or --repeated-side is out of range");
    return FM_OK;
}

/* ---- Classes */

static fm_status find_class(const fm_counting *counting, fm_span typed, const char *flag,
                            uint32_t *index)
{
    const fm_dataset *predictions = counting->predictions;
    *index = fm_dataset_find_class(predictions, fm_span_trim(typed));
    if (*index != FM_NONE)
        return FM_OK;
    fm_label room;
    return fm_refuse(
        counting->err, fm_dataset_place(predictions),
        "there is no class \"%.*s\" (the first is \"%s\"); correct %s, or give the "
        "model's class names with --names",
        FM_QUOTE(typed),
        predictions->classes.count ? fm_dataset_class_label(predictions, 0, &room) : "", flag);
}

static fm_status set_rules(const fm_counting *counting)
{
    const fm_count_options *options = counting->options;
    const fm_dataset *predictions = counting->predictions;
    fm_span rest = fm_span_of(options->classes), typed;
    for (size_t i = 0; i < predictions->classes.count; i++) {
        const bool left_out = rest.length > 0 || predictions->classes.at[i].flags & FM_CLASS_PARENT;
        counting->rules[i] = (fm_class_rule){left_out ? FM_NONE : 0, options->conf};
    }
    if (predictions->classes.count == 0) /* Nothing was found, of any class. */
        return FM_OK;

    uint32_t index;
    while (fm_span_split(&rest, ',', &typed)) {
        FM_TRY(find_class(counting, typed, "--classes", &index));
        counting->rules[index].column = 0;
    }
    for (size_t i = 0; i < options->class_conf_count; i++) {
        FM_TRY(
            find_class(counting, fm_span_of(options->class_conf_names[i]), "--class-conf", &index));
        counting->rules[index].conf = options->class_confs[i];
    }
    return FM_OK;
}

static fm_status name_classes(const fm_counting *counting)
{
    const fm_dataset *predictions = counting->predictions;
    fm_counts *counts = counting->counts;
    for (size_t i = 0; i < predictions->classes.count; i++) {
        fm_class_rule *rule = &counting->rules[i];
        if (rule->column == FM_NONE)
            continue;
        fm_label room;
        const uint32_t name = fm_strings_add(
            &counts->text, fm_span_of(fm_dataset_class_label(predictions, i, &room)));
        rule->column = (uint32_t)counts->class_names.count;
        FM_TRY(fm_allocated(name != FM_NONE && FM_PUSH(counts->class_names, name) &&
                                FM_PUSH(counts->confs, predictions->scored ? rule->conf : NAN),
                            counting->err));
    }
    return FM_OK;
}

/* ---- Images */

fm_status fm_counts_open(fm_counts *counts, fm_unit unit, size_t parts, fm_error *err)
{
    counts->cells[unit] =
        fm_alloc_zeroed(parts, fm_max(1, counts->class_names.count) * sizeof(double));
    return fm_allocated(counts->cells[unit], err);
}

static void count_objects(const fm_counting *counting)
{
    const fm_objects *objects = &counting->predictions->objects;
    for (size_t i = 0; i < objects->count; i++) {
        const uint32_t column = counting->rules[objects->class_index[i]].column;
        if (column != FM_NONE)
            fm_counts_cells(counting->counts, FM_UNIT_IMAGE, objects->image[i])[column] +=
                fm_counting_accepts(counting, i);
    }
}

static fm_status count_images(const fm_counting *counting)
{
    const fm_dataset *predictions = counting->predictions;
    FM_TRY(
        fm_counts_open(counting->counts, FM_UNIT_IMAGE, predictions->images.count, counting->err));
    count_objects(counting);
    for (size_t i = 0; i < predictions->counts.count; i++) {
        const fm_count row = predictions->counts.at[i];
        const uint32_t column = counting->rules[row.class_index].column;
        if (column != FM_NONE)
            fm_counts_cells(counting->counts, FM_UNIT_IMAGE, row.image)[column] += row.count;
    }
    return FM_OK;
}

static fm_status name_images(fm_counts *counts, const fm_dataset *images, fm_error *err)
{
    for (size_t i = 0; i < images->images.count; i++) {
        fm_label room;
        const uint32_t name =
            fm_strings_add(&counts->text, fm_span_of(fm_dataset_image_label(images, i, &room)));
        FM_TRY(fm_allocated(name != FM_NONE && FM_PUSH(counts->image_names, name), err));
    }
    return FM_OK;
}

/* ---- Notes */

/* A detector that stops at its cap loses fruit only if all that it did give is counted. */
static fm_status note_cap(const fm_counting *counting)
{
    const fm_grouping *by_image = &counting->predictions->by_image;
    const size_t images = counting->predictions->images.count;
    size_t most = 0, full = 0;
    for (size_t i = 0; i < images; i++)
        most = fm_max(most, by_image->start[i + 1] - by_image->start[i]);
    if (!fm_is_usual_cap(most))
        return FM_OK;

    for (size_t i = 0; i < images; i++) {
        size_t accepted = 0;
        for (size_t at = by_image->start[i]; at < by_image->start[i + 1]; at++)
            accepted += fm_counting_accepts(counting, fm_grouping_at(by_image, at));
        full += accepted == most;
    }
    if (full == 0)
        return FM_OK;
    return fm_context_add_note(counting->context, counting->err, "producer-cap",
                               "images with exactly %zu fruit, a usual cap on detections: %zu; if "
                               "the detector stopped there, raise its cap or tile the images",
                               most, full);
}

static fm_status note_regions(const fm_counting *counting)
{
    const fm_objects *objects = &counting->predictions->objects;
    size_t regions = 0;
    for (size_t i = 0; objects->flags && i < objects->count; i++)
        regions += (objects->flags[i] & FM_NOT_ONE_FRUIT) != 0;
    if (regions == 0)
        return FM_OK;
    return fm_context_add_note(
        counting->context, counting->err, "regions",
        "objects marked as a crowd or to be ignored: %zu; they are not counted", regions);
}

/* ---- The public calls */

static bool has_tracks(const fm_objects *objects)
{
    for (size_t i = 0; objects->track && i < objects->count; i++) {
        if (objects->track[i] != FM_NO_TRACK)
            return true;
    }
    return false;
}

static fm_status count(const fm_counting *counting, fm_dataset *videos)
{
    const fm_count_options *options = counting->options;
    const bool by_video = !options->per_frame && has_tracks(&counting->predictions->objects);
    const fm_dataset *images = by_video ? videos : counting->predictions;
    if (!by_video && options->min_frames > 1)
        return fm_fail(counting->err, FM_ERROR_INPUT,
                       "--min-frames is for tracks, and none are being counted; leave it out, or "
                       "give predictions with track ids");
    if (!by_video && !options->per_frame && fm_dataset_has_format(counting->predictions, "mot"))
        return fm_refuse(counting->err, fm_dataset_place(counting->predictions),
                         "the rows have no track ids, so a fruit would count again in every frame; "
                         "run a tracker first, or give --per-frame");

    FM_TRY(set_rules(counting));
    FM_TRY(name_classes(counting));
    FM_TRY(by_video ? fm_count_tracks(counting, videos) : count_images(counting));
    FM_TRY(name_images(counting->counts, images, counting->err));
    FM_TRY(note_cap(counting));
    FM_TRY(note_regions(counting));
    return options->manifest ? fm_count_trees(counting, images) : FM_OK;
}

fm_status fm_count_fruit(fm_context *context, const fm_dataset *predictions,
                         const fm_count_options *options, fm_counts **counts, fm_error *err)
{
    fm_count_options settled = count_defaults;
    fm_options_adopt(&settled, sizeof settled, options);
    *counts = NULL;
    FM_TRY(check_arguments(predictions, &settled, err));

    const fm_counting counting = {
        .context = context,
        .predictions = predictions,
        .options = &settled,
        .rules = fm_alloc(predictions->classes.count, sizeof *counting.rules),
        .counts = fm_alloc_zeroed(1, sizeof *counting.counts),
        .err = err,
    };
    fm_dataset videos = {0};
    const fm_status status =
        counting.rules && counting.counts ? count(&counting, &videos) : fm_fail_memory(err);
    fm_dataset_release(&videos);
    fm_free(counting.rules);
    if (status == FM_OK)
        *counts = counting.counts;
    else
        fm_counts_free(counting.counts);
    return status;
}

void fm_counts_free(fm_counts *counts)
{
    if (!counts)
        return;
    fm_strings_release(&counts->text);
    fm_free(counts->class_names.at);
    fm_free(counts->image_names.at);
    fm_free(counts->confs.at);
    for (size_t i = 0; i < FM_LENGTH(counts->cells); i++)
        fm_free(counts->cells[i]);
    fm_trees_release(&counts->trees);
    fm_free(counts);
}

double fm_counts_total(const fm_counts *counts)
{
    const fm_unit unit = fm_counts_main_unit(counts);
    return fm_sum(counts->cells[unit], fm_counts_size(counts, unit) * counts->class_names.count);
}

size_t fm_counts_class_count(const fm_counts *counts)
{
    return counts->class_names.count;
}

const char *fm_counts_class_name(const fm_counts *counts, size_t index)
{
    if (index >= counts->class_names.count)
        return NULL;
    return fm_strings_text(&counts->text, counts->class_names.at[index]);
}

size_t fm_counts_size(const fm_counts *counts, fm_unit unit)
{
    return unit == FM_UNIT_IMAGE ? counts->image_names.count : fm_trees_units(&counts->trees, unit);
}

fm_counts_part fm_counts_at(const fm_counts *counts, fm_unit unit, size_t index)
{
    if (index >= fm_counts_size(counts, unit))
        return (fm_counts_part){.count = NAN};
    const double *cells = fm_counts_cells(counts, unit, index);
    const double count = fm_sum(cells, counts->class_names.count);
    if (unit == FM_UNIT_IMAGE)
        return (fm_counts_part){fm_strings_text(&counts->text, counts->image_names.at[index]), "",
                                "", count, cells};
    const fm_tree names = fm_trees_name_unit(&counts->trees, unit, index);
    return (fm_counts_part){names.name, names.row, names.block, count, cells};
}

const fm_trees *fm_counts_trees(const fm_counts *counts)
{
    return &counts->trees;
}
