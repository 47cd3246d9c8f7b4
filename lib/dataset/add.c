/* Filling a dataset from a caller's arrays: the checks, and the undoing of a call that failed. */
#include "base/options.h"
#include "dataset/adding.h"

void fm_arrays_init(fm_arrays *arrays, size_t size)
{
    static const fm_arrays DEFAULTS = {0};
    fm_options_init(arrays, size, &DEFAULTS, sizeof DEFAULTS);
}

static fm_status check_open(const fm_dataset *dataset, fm_error *err)
{
    if (dataset->sealed)
        return fm_fail(err, FM_ERROR_ARGUMENT, "the dataset is sealed, and can no longer change");
    return FM_OK;
}

static fm_status check_types(const fm_arrays *it, fm_error *err)
{
    const struct {
        const fm_view *view;
        const char *name;
    } views[] = {
        {&it->image_ids, "image_ids"}, {&it->image_sizes, "image_sizes"},
        {&it->counts, "counts"},       {&it->offsets, "offsets"},
        {&it->images, "images"},       {&it->image_indices, "image_indices"},
        {&it->boxes, "boxes"},         {&it->classes, "classes"},
        {&it->scores, "scores"},       {&it->areas, "areas"},
        {&it->tracks, "tracks"},       {&it->crowd, "crowd"},
        {&it->ignore, "ignore"},       {&it->difficult, "difficult"},
        {&it->masks, "masks"},
    };
    for (size_t i = 0; i < FM_LENGTH(views); i++)
        FM_TRY(fm_view_check(views[i].view, views[i].name, err));
    return FM_OK;
}

static const char *contradiction(const fm_arrays *it)
{
    const int ways = !!it->offsets.values + !!it->image_indices.values + !!it->images.values;
    if (ways > 1 || (ways == 0 && it->count > 0 && it->image_count != 1))
        return "give the objects' images by one of `offsets`, `image_indices` and `images`";
    if (it->count > 0 && !it->boxes.values && !it->masks.values && it->shape_count == 0)
        return "the objects have no `boxes`, `masks` or `shapes`";
    if (it->masks.values && it->shape_count > 0)
        return "give `masks` or `shapes`, not both";
    if ((it->shape_count > 0 && !it->shapes) || (it->attribute_count > 0 && !it->attributes) ||
        (it->class_name_count > 0 && !it->class_names))
        return "an array that has a count is NULL";
    if (it->class_name_count > 1 && it->count > 0 && !it->classes.values)
        return "there are several `class_names`, but no `classes`";
    return (unsigned)it->layout > FM_LAYOUT_XY ? "`layout` is no fm_box_layout" : NULL;
}

/* ---- Undoing */

typedef struct mark {
    size_t images, classes, counts, attributes, shapes, coordinates, runs, packed;
} mark;

static mark mark_of(const fm_dataset *it)
{
    return (mark){it->images.count, it->classes.count,     it->counts.count, it->attributes.count,
                  it->shapes.count, it->coordinates.count, it->runs.count,   it->packed.count};
}

static void rewind_to(fm_dataset *it, mark before)
{
    fm_dataset_forget(it, before.images, before.classes);
    it->counts.count = before.counts;
    it->attributes.count = before.attributes;
    it->shapes.count = before.shapes;
    it->coordinates.count = before.coordinates;
    it->runs.count = before.runs;
    it->packed.count = before.packed;
}

static fm_status run_steps(fm_adding *adding)
{
    FM_TRY(fm_add_listed_images(adding));
    FM_TRY(fm_add_columns(adding));
    FM_TRY(fm_add_details(adding));
    fm_add_image_facts(adding);
    adding->dataset->objects.count += adding->arrays.count;
    return FM_OK;
}

fm_status fm_dataset_add(fm_context *context, fm_dataset *dataset, const fm_arrays *arrays,
                         fm_error *err)
{
    fm_adding adding = {
        .context = context, .dataset = dataset, .err = err, .first_image = dataset->images.count};
    fm_options_adopt(&adding.arrays, sizeof adding.arrays, arrays);
    FM_TRY(check_open(dataset, err));
    FM_TRY(check_types(&adding.arrays, err));
    if (contradiction(&adding.arrays))
        return fm_fail(err, FM_ERROR_ARGUMENT, "%s", contradiction(&adding.arrays));
    if (adding.arrays.count >= FM_NONE - dataset->objects.count)
        return fm_fail(err, FM_ERROR_LIMIT, "a dataset holds fewer than 2^32 objects");

    const mark before = mark_of(dataset);
    const fm_status status = run_steps(&adding);
    if (status != FM_OK)
        rewind_to(dataset, before);
    fm_free(adding.listed);
    return status;
}

fm_status fm_dataset_add_class(fm_dataset *dataset, int64_t id, const char *name, fm_error *err)
{
    FM_TRY(check_open(dataset, err));
    const mark before = mark_of(dataset);
    const uint32_t index = fm_dataset_class_with_id(dataset, id);
    if (index != FM_NONE &&
        (!name || !*name || fm_dataset_name_class(dataset, index, fm_span_of(name))))
        return FM_OK;
    rewind_to(dataset, before);
    return fm_fail_memory(err);
}

fm_status fm_dataset_set_source(fm_dataset *dataset, const char *source, fm_error *err)
{
    FM_TRY(check_open(dataset, err));
    return fm_allocated(fm_dataset_set_text(dataset, &dataset->source, fm_span_of(source)), err);
}
