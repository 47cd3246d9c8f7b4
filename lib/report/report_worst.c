/* The worst images of each model, with their marks. Their number and size are bounded, so that the
 * page stays small however large the dataset is. */
#include "report/marker.h"
#include "report/report.h"

enum { PICTURES_IN_ALL = 12, IN_A_ROW = 3, PICTURE_SIDE = 640, POINTS_IN_ALL = 150000 };

/* A report is no place to fail for one unreadable picture: its marks go on grey. */
static fm_status load_photo(const fm_marker *marker, size_t image, fm_picture *photo, fm_error *err)
{
    const char *path = fm_subject_picture(marker->subject, image);
    const fm_status status =
        path ? fm_picture_load(marker->context, path, photo, NULL) : FM_ERROR_IO;
    if (status != FM_OK)
        *photo = (fm_picture){0};
    return fm_allocated(status != FM_ERROR_MEMORY, err);
}

static fm_status add_image(fm_document *document, fm_marker *marker, fm_judged_image judged,
                           const char *model_name, fm_error *err)
{
    fm_picture photo;
    FM_TRY(load_photo(marker, judged.image, &photo, err));
    const bool has_photo = photo.pixels != NULL;
    FM_TRY(fm_marker_sketch(marker, judged, photo, err));

    fm_figure *figure = fm_document_figure(document, NULL);
    if (model_name)
        fm_buffer_printf(&figure->caption, "%s: ", model_name);
    fm_buffer_put(&figure->caption, judged.figures->name);
    if (!has_photo)
        fm_buffer_put(&figure->caption, " (its picture was not found or not read)");
    if (marker->sketch.points.count >= marker->subject->most_points)
        fm_buffer_put(&figure->caption, " (too many marks to show them all)");
    return fm_sketch_write_svg(&marker->sketch, judged.figures->name, &figure->svg, err);
}

static void introduce(fm_document *document)
{
    fm_document_heading(document, "The worst images");
    fm_document_sentence(document, "Those with the most false positives and misses. "
                                   "The draw command gives every image at full size.");
}

static fm_status add_model(const fm_context *context, fm_document *document,
                           const fm_report *report, fm_subject *subject, bool *introduced,
                           fm_error *err)
{
    const size_t share = report->count <= 2                            ? 2 * IN_A_ROW
                         : report->count * IN_A_ROW <= PICTURES_IN_ALL ? IN_A_ROW
                                                                       : 1;
    subject->most_points = POINTS_IN_ALL / (share * report->count);
    fm_judged_image *images = fm_subject_images(subject, true);
    fm_marker marker = {.context = context, .subject = subject};
    fm_status status = fm_allocated(images, err);
    for (size_t i = 0; status == FM_OK && i < fm_min(share, subject->truth->images.count); i++) {
        if (images[i].figures->tallies.fp + images[i].figures->tallies.fn == 0)
            break;
        if (!*introduced)
            introduce(document);
        *introduced = true;
        status = add_image(document, &marker, images[i],
                           report->count > 1 ? subject->model->name : NULL, err);
    }
    fm_marker_release(&marker);
    fm_free(images);
    return status;
}

fm_status fm_report_add_worst(const fm_context *context, fm_document *document,
                              const fm_report *report, fm_error *err)
{
    const fm_draw_options options = {.size = sizeof options, .max_side = PICTURE_SIDE};
    bool introduced = false;
    for (size_t i = 0; report->truth && i < fm_min(report->count, PICTURES_IN_ALL); i++) {
        const fm_model *model = &report->models[i];
        if (!model->predictions || !fm_model_method(model)->located)
            continue;
        FM_TRY(fm_context_progress(context, "drawing", (double)i / (double)report->count, err));
        fm_subject subject;
        fm_status status = fm_subject_make(report->truth, model, &options, &subject, err);
        if (status == FM_OK)
            status = add_model(context, document, report, &subject, &introduced, err);
        fm_subject_release(&subject);
        FM_TRY(status);
    }
    return FM_OK;
}
