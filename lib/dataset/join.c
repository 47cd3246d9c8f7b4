/* The join works image by image and class by class. It looks at objects only in samples of a
 * bounded size, or when something is already amiss. */
#include "dataset/joining.h"

static fm_status run_steps(fm_joining *joining)
{
    FM_TRY(fm_join_doubt_order(joining));
    FM_TRY(fm_join_images(joining));
    FM_TRY(fm_join_units(joining));
    FM_TRY(fm_join_classes(joining));
    if (joining->options->same_ids)
        return FM_OK;
    FM_TRY(fm_join_doubt_boxes(joining));
    FM_TRY(fm_join_doubt_centers(joining));
    return fm_join_note_repeats(joining);
}

fm_status fm_join_make(fm_context *context, const fm_dataset *truth, const fm_dataset *predicted,
                       const fm_join_options *options, fm_join *join, fm_error *err)
{
    static const fm_join_options DEFAULTS = {0};
    *join = (fm_join){0};
    if (!truth->sealed || !predicted->sealed)
        return fm_fail(err, FM_ERROR_ARGUMENT, "a dataset is not sealed; call fm_dataset_seal()");

    join->images = fm_alloc(truth->images.count, sizeof *join->images);
    join->truth_class = fm_alloc(truth->classes.count, sizeof *join->truth_class);
    join->predicted_class = fm_alloc(predicted->classes.count, sizeof *join->predicted_class);
    FM_TRY(fm_allocated(join->images && join->truth_class && join->predicted_class, err));

    const char *source = fm_dataset_source(predicted);
    fm_joining joining = {.context = context,
                          .truth = truth,
                          .predicted = predicted,
                          .options = options ? options : &DEFAULTS,
                          .join = join,
                          .err = err,
                          .place = {*source ? source : "predictions", 0}};
    return run_steps(&joining);
}

void fm_join_release(fm_join *join)
{
    fm_free(join->images);
    fm_free(join->truth_class);
    fm_free(join->predicted_class);
    fm_dataset_release(&join->classes);
    *join = (fm_join){0};
}
