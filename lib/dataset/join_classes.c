/* Which predicted class is which of the truth's. Each predicted class is settled by the first of
 * these that applies: --class-map, the lack of any class on one side, its name, its number. Then
 * --classes chooses among the joined classes, and --single-class makes them one. */
#include "dataset/joining.h"

enum { LISTED_CLASSES = 12 };

bool fm_class_number(const fm_dataset *dataset, size_t class_index, int64_t *number)
{
    const fm_class *it = &dataset->classes.at[class_index];
    *number = it->id;
    return (it->flags & FM_CLASS_HAS_ID) ||
           fm_id_of_text(fm_span_trim(fm_class_name(dataset, class_index)), number);
}

static void list_classes(const fm_dataset *dataset, fm_buffer *text)
{
    for (size_t i = 0; i < dataset->classes.count && i <= LISTED_CLASSES; i++) {
        const fm_class *it = &dataset->classes.at[i];
        fm_label room;
        fm_buffer_put(text, i ? ", " : "");
        if (i < LISTED_CLASSES && it->name != FM_NO_TEXT && (it->flags & FM_CLASS_HAS_ID))
            fm_buffer_printf(text, "%lld ", (long long)it->id);
        fm_buffer_printf(text, "%.60s",
                         i < LISTED_CLASSES ? fm_dataset_class_label(dataset, i, &room) : "...");
    }
    fm_buffer_put(text, dataset->classes.count ? "" : "none");
}

fm_status fm_join_refuse_classes(const fm_joining *joining, const char *cause, const char *remedy)
{
    fm_buffer text = {0};
    list_classes(joining->predicted, &text);
    fm_buffer_put(&text, "; truth: ");
    list_classes(joining->truth, &text);
    const fm_status status = fm_refuse(joining->err, joining->place, "%s (predicted: %s); %s",
                                       cause, fm_buffer_text(&text), remedy);
    fm_buffer_release(&text);
    return status;
}

/* ---- Finding classes */

static uint32_t add_typed(fm_dataset *classes, fm_span typed)
{
    int64_t id;
    return fm_id_of_text(typed, &id) ? fm_dataset_class_with_id(classes, id)
                                     : fm_dataset_class_with_name(classes, typed);
}

static bool has_no_classes(const fm_dataset *dataset)
{
    return dataset->classes.count == 1 && dataset->classes.at[0].name == FM_NO_TEXT &&
           ((dataset->traits & FM_TRAIT_ONE_UNNAMED_CLASS) ||
            !(dataset->classes.at[0].flags & FM_CLASS_HAS_ID));
}

/* A name that is not merely a number. */
static bool is_worded(const fm_dataset *dataset, size_t class_index)
{
    int64_t number;
    const fm_span name = fm_span_trim(fm_class_name(dataset, class_index));
    return name.length > 0 && !fm_id_of_text(name, &number);
}

static bool any_worded(const fm_dataset *dataset)
{
    for (size_t i = 0; i < dataset->classes.count; i++) {
        if (is_worded(dataset, i))
            return true;
    }
    return false;
}

/* For each class, whether anything has it: a list of names may hold others. NULL if memory is
 * short.
 */
static bool *find_used(const fm_dataset *dataset)
{
    bool *used = fm_alloc_zeroed(dataset->classes.count, sizeof *used);
    for (size_t i = 0; used && i < dataset->objects.count; i++)
        used[dataset->objects.class_index[i]] = true;
    for (size_t i = 0; used && i < dataset->counts.count; i++)
        used[dataset->counts.at[i].class_index] = true;
    return used;
}

/* ---- The steps */

/* Classes that are known by name alone are one class if only case or spaces tell them apart. */
static fm_status adopt_class(const fm_joining *joining, uint32_t index, fm_map *spellings)
{
    const fm_dataset *truth = joining->truth;
    const uint32_t flags = truth->classes.at[index].flags;
    const fm_span name = fm_class_name(truth, index);
    const uint32_t first = flags ? index : fm_first_alike(spellings, name, index);
    FM_TRY(fm_allocated(first != FM_NONE, joining->err));

    uint32_t *joined = joining->join->truth_class;
    if (first != index) {
        joined[index] = joined[first];
        return fm_context_add_note(joining->context, joining->err, "class-spelling",
                                   "the truth's labels \"%s\" and \"%s\" were read as one class",
                                   fm_class_name(truth, first).at, name.at);
    }
    const bool parent = flags & FM_CLASS_PARENT;
    joined[index] = parent ? FM_NONE : fm_dataset_copy_class(&joining->join->classes, truth, index);
    return fm_allocated(parent || joined[index] != FM_NONE, joining->err);
}

static fm_status adopt_truth(const fm_joining *joining)
{
    fm_map spellings = {0};
    fm_status status = FM_OK;
    for (uint32_t i = 0; status == FM_OK && i < joining->truth->classes.count; i++)
        status = adopt_class(joining, i, &spellings);
    fm_map_release(&spellings);
    return status;
}

static fm_status apply_rule(const fm_joining *joining, fm_span from, fm_span to)
{
    fm_dataset *classes = &joining->join->classes;
    const uint32_t source = fm_lookup_class(joining->predicted, from);
    uint32_t target = to.length ? fm_lookup_class(classes, to) : FM_NONE;
    if (to.length > 0 && target == FM_NONE && joining->options->same_ids)
        FM_TRY(fm_allocated((target = add_typed(classes, to)) != FM_NONE, joining->err));
    if (to.length > 0 && target == FM_NONE) {
        char cause[256];
        fm_snprintf(cause, sizeof cause, "the truth has no class \"%.*s\"", FM_QUOTE(to));
        return fm_join_refuse_classes(joining, cause, "correct --class-map");
    }

    if (source == FM_NONE && !joining->options->same_ids)
        return fm_join_note(joining, "class-map-unused",
                            "no prediction has the class \"%.*s\" that --class-map names",
                            FM_QUOTE(from));
    for (size_t i = 0; source != FM_NONE && i < joining->predicted->classes.count; i++) {
        if (i == source || fm_span_alike(fm_class_name(joining->predicted, i), from))
            joining->join->predicted_class[i] = target;
    }
    return FM_OK;
}

static fm_status apply_class_map(const fm_joining *joining)
{
    fm_span rest = fm_span_of(joining->options->class_map), rule;
    while (fm_span_split(&rest, ',', &rule)) {
        fm_span to = rule, from;
        if (!fm_span_split(&to, '=', &from) || from.length == rule.length ||
            fm_span_trim(from).length == 0)
            return fm_fail(joining->err, FM_ERROR_ARGUMENT,
                           "--class-map has \"%.*s\"; write from=to, as in 47=apple,49=orange",
                           FM_QUOTE(rule));
        FM_TRY(apply_rule(joining, fm_span_trim(from), fm_span_trim(to)));
    }
    return FM_OK;
}

static bool is_chosen(const fm_dataset *dataset, uint32_t class_index, const char *chosen)
{
    fm_span rest = fm_span_of(chosen), typed;
    while (fm_span_split(&rest, ',', &typed)) {
        if (fm_span_alike(fm_class_name(dataset, class_index), typed) ||
            fm_lookup_class(dataset, fm_span_trim(typed)) == class_index)
            return true;
    }
    return chosen == NULL;
}

/* The one class that --classes leaves, or else the one in use, or FM_NONE. Several are refused. */
static fm_status find_lone_class(const fm_joining *joining, const fm_dataset *dataset,
                                 const char *cause, uint32_t *lone)
{
    const char *chosen = joining->options->classes;
    const bool search = !chosen && dataset->classes.count > 1;
    bool *used = search ? find_used(dataset) : NULL;
    FM_TRY(fm_allocated(used || !search, joining->err));
    *lone = FM_NONE;
    for (uint32_t i = 0; i < dataset->classes.count; i++) {
        if (used ? used[i] : is_chosen(dataset, i, chosen))
            *lone = *lone == FM_NONE ? i : FM_SEVERAL;
    }
    fm_free(used);
    if (*lone != FM_SEVERAL)
        return FM_OK;
    return fm_join_refuse_classes(joining, cause,
                                  "give --single-class, or choose one with --classes");
}

static fm_status settle_classless_predictions(const fm_joining *joining)
{
    fm_join *join = joining->join;
    uint32_t lone;
    FM_TRY(find_lone_class(joining, joining->truth, "the predictions have no classes", &lone));
    join->predicted_class[0] = lone == FM_NONE ? 0 : join->truth_class[lone];
    return fm_allocated(join->classes.classes.count > 0 ||
                            fm_dataset_copy_class(&join->classes, joining->predicted, 0) != FM_NONE,
                        joining->err);
}

/* The truth takes the predicted class's name. */
static fm_status settle_classless_truth(const fm_joining *joining)
{
    fm_join *join = joining->join;
    uint32_t lone;
    FM_TRY(find_lone_class(joining, joining->predicted, "the truth has no classes", &lone));
    for (size_t i = 0; i < joining->predicted->classes.count; i++)
        join->predicted_class[i] = i == lone ? 0 : FM_NONE;
    if (lone == FM_NONE)
        return FM_OK;
    fm_dataset_release(&join->classes);
    return fm_allocated(fm_dataset_copy_class(&join->classes, joining->predicted, lone) != FM_NONE,
                        joining->err);
}

/* Two of the truth's classes may share a name, and then the id decides. */
static uint32_t find_namesake(const fm_joining *joining, size_t predicted)
{
    const fm_dataset *classes = &joining->join->classes;
    const fm_class *it = &joining->predicted->classes.at[predicted];
    const fm_span name = fm_class_name(joining->predicted, predicted);
    const uint32_t twin = fm_map_get(&classes->class_by_id, (uint64_t)it->id);
    if ((it->flags & FM_CLASS_HAS_ID) && twin != FM_NONE && name.length > 0 &&
        fm_span_equal(fm_class_name(classes, twin), name))
        return twin;
    return fm_lookup_class_name(classes, name);
}

fm_status fm_join_note_stranger(const fm_joining *joining, uint32_t added)
{
    FM_TRY(fm_allocated(added != FM_NONE, joining->err));
    if (joining->options->same_ids || joining->options->classes)
        return FM_OK;
    fm_label room;
    return fm_join_note(
        joining, "class-without-truth",
        "the truth has no class %s, so its predictions are false positives; if it is "
        "one of the truth's, give --class-map or --class-offset",
        fm_dataset_class_label(&joining->join->classes, added, &room));
}

static fm_status add_stranger(const fm_joining *joining, uint32_t predicted)
{
    uint32_t *joined = &joining->join->predicted_class[predicted];
    const fm_span name = fm_class_name(joining->predicted, predicted);
    *joined = fm_lookup_class_name(&joining->join->classes, name);
    if (*joined != FM_NONE)
        return FM_OK;

    *joined = fm_dataset_class_with_name(&joining->join->classes, name);
    return fm_join_note_stranger(joining, *joined);
}

/* Where the caller has said how ids relate, an id outranks a name. */
static bool goes_by_id(const fm_joining *joining, size_t predicted)
{
    return (joining->predicted->classes.at[predicted].flags & FM_CLASS_HAS_ID) &&
           (joining->options->has_class_offset || joining->options->same_ids);
}

static void settle_namesakes(const fm_joining *joining)
{
    uint32_t *joined = joining->join->predicted_class;
    for (size_t i = 0; i < joining->predicted->classes.count; i++) {
        if (joined[i] != FM_UNSETTLED || goes_by_id(joining, i))
            continue;
        const uint32_t namesake = find_namesake(joining, i);
        joined[i] = namesake == FM_NONE ? FM_UNSETTLED : namesake;
    }
}

/* A class that is listed, but never predicted, need not be anything of the truth's. */
static fm_status drop_unused(const fm_joining *joining)
{
    const fm_dataset *predicted = joining->predicted;
    uint32_t *joined = joining->join->predicted_class;
    bool *used = NULL;
    for (size_t i = 0; i < predicted->classes.count; i++) {
        if (joined[i] != FM_UNSETTLED || predicted->classes.at[i].name == FM_NO_TEXT)
            continue;
        used = used ? used : find_used(predicted);
        FM_TRY(fm_allocated(used, joining->err));
        joined[i] = used[i] ? FM_UNSETTLED : FM_NONE;
    }
    fm_free(used);
    return FM_OK;
}

/* Names that the truth lacks are false positives, provided that some other name is its own. */
static fm_status settle_strangers(const fm_joining *joining)
{
    const fm_dataset *predicted = joining->predicted;
    fm_dataset *classes = &joining->join->classes;
    uint32_t *joined = joining->join->predicted_class;
    const bool truth_worded = any_worded(joining->truth);
    bool common = joining->options->same_ids || classes->classes.count == 0;
    for (size_t i = 0; i < predicted->classes.count; i++)
        common |= fm_is_found(joined[i]);

    for (uint32_t i = 0; i < predicted->classes.count; i++) {
        const bool has_id = predicted->classes.at[i].flags & FM_CLASS_HAS_ID;
        if (joined[i] != FM_UNSETTLED || !is_worded(predicted, i) || goes_by_id(joining, i) ||
            (has_id && !truth_worded))
            continue;
        if (!common && !truth_worded && predicted->classes.count == 1 &&
            classes->classes.count == 1) {
            joined[i] = 0;
            return fm_allocated(fm_dataset_name_class(classes, 0, fm_class_name(predicted, i)),
                                joining->err);
        }
        if (!common)
            return fm_join_refuse_classes(joining, "the two sides have no class name in common",
                                          truth_worded
                                              ? "give --class-map, or --single-class"
                                              : "give --names, --class-map or --single-class");
        FM_TRY(add_stranger(joining, i));
    }
    return FM_OK;
}

static void renumber(uint32_t *indices, size_t count, const uint32_t *new_index)
{
    for (size_t i = 0; i < count; i++)
        indices[i] = indices[i] == FM_NONE ? FM_NONE : new_index[indices[i]];
}

static fm_status check_chosen(const fm_joining *joining)
{
    fm_span rest = fm_span_of(joining->options->classes), typed;
    while (!joining->options->same_ids && fm_span_split(&rest, ',', &typed)) {
        if (fm_lookup_class(&joining->join->classes, fm_span_trim(typed)) != FM_NONE)
            continue;
        char cause[256];
        fm_snprintf(cause, sizeof cause, "there is no class \"%.*s\"", FM_QUOTE(typed));
        return fm_join_refuse_classes(joining, cause, "correct --classes");
    }
    return FM_OK;
}

/* Applies --classes and --single-class. */
static fm_status narrow(const fm_joining *joining)
{
    FM_TRY(check_chosen(joining));
    fm_join *join = joining->join;
    const fm_dataset *all = &join->classes;
    fm_dataset kept = {0};
    uint32_t *new_index = fm_alloc(all->classes.count, sizeof *new_index);
    bool ok = new_index != NULL;
    for (uint32_t i = 0; ok && i < all->classes.count; i++) {
        new_index[i] = FM_NONE;
        if (!is_chosen(all, i, joining->options->classes))
            continue;
        new_index[i] = joining->options->single_class
                           ? fm_dataset_class_with_name(&kept, fm_span_of(NULL))
                           : fm_dataset_copy_class(&kept, all, i);
        ok = new_index[i] != FM_NONE;
    }
    if (ok) {
        renumber(join->truth_class, joining->truth->classes.count, new_index);
        renumber(join->predicted_class, joining->predicted->classes.count, new_index);
    }
    fm_free(new_index);
    fm_dataset_release(&join->classes);
    join->classes = kept;
    return fm_allocated(ok, joining->err);
}

/* With nothing to choose or drop, --single-class need not know which class is which. */
static fm_status merge_all(const fm_joining *joining)
{
    fm_join *join = joining->join;
    memset(join->truth_class, 0, joining->truth->classes.count * sizeof *join->truth_class);
    for (size_t i = 0; i < joining->predicted->classes.count; i++)
        join->predicted_class[i] = join->predicted_class[i] == FM_NONE ? FM_NONE : 0;
    fm_dataset_release(&join->classes);
    return fm_allocated(fm_dataset_class_with_name(&join->classes, fm_span_of(NULL)) != FM_NONE,
                        joining->err);
}

fm_status fm_join_classes(const fm_joining *joining)
{
    const fm_join_options *options = joining->options;
    for (size_t i = 0; i < joining->predicted->classes.count; i++) {
        const bool parent = joining->predicted->classes.at[i].flags & FM_CLASS_PARENT;
        joining->join->predicted_class[i] = parent ? FM_NONE : FM_UNSETTLED;
    }
    FM_TRY(adopt_truth(joining));
    FM_TRY(apply_class_map(joining));
    if (options->single_class && !options->classes)
        return merge_all(joining);

    if (has_no_classes(joining->predicted) && joining->join->predicted_class[0] == FM_UNSETTLED)
        FM_TRY(settle_classless_predictions(joining));
    else if (has_no_classes(joining->truth) && !options->class_map)
        FM_TRY(settle_classless_truth(joining));
    settle_namesakes(joining);
    FM_TRY(drop_unused(joining));
    FM_TRY(settle_strangers(joining));
    FM_TRY(fm_join_class_ids(joining));
    return options->classes ? narrow(joining) : FM_OK;
}
