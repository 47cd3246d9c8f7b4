/* Telling a folder's labels from its pictures and its other files. */
#include "format/conventions.h"
#include "format/plan.h"
#include "format/registry.h"

fm_status fm_files_list(const fm_context *context, const char *folder, fm_files *files,
                        fm_error *err)
{
    const size_t length = strlen(folder);
    fm_list_release(&files->paths);
    files->root = length > 0 && folder[length - 1] == '/' ? length : length + 1;
    return fm_folder_list(context, folder, &files->paths, err);
}

bool fm_is_companion(const fm_plan *plan, fm_span path)
{
    const fm_span stem = fm_path_stem(path);
    if (stem.length == 0 || (fm_is_digit(stem.at[stem.length - 1]) && !fm_usual_split(stem)))
        return false;
    if (fm_is_one_of(stem, "classes class_names label_names notes license licence requirements "
                           "readme readme.dataset readme.roboflow"))
        return !fm_is_picture_name(path);
    if (!fm_is_one_of(stem, "labels names flags trainval all") && !fm_usual_split(stem))
        return false;

    /* An image may well be called "test". */
    fm_verdict verdict;
    return fm_is_one_of(fm_path_extension(path), "txt") &&
           fm_format_recognize_file(plan->context, path.at, &plan->options, &verdict, NULL) ==
               FM_OK &&
           !verdict.format && !verdict.blank;
}

static bool lies_in(const fm_files *files, fm_span path, const char *folders)
{
    return fm_last_folder_among(fm_path_folder(fm_files_relative(files, path)), folders).length > 0;
}

static bool is_picture(fm_span path, const void *unused)
{
    (void)unused;
    return fm_is_picture_name(path);
}

static bool is_in_picture_folder(fm_span path, const void *files)
{
    return lies_in(files, path, FM_PICTURE_FOLDERS);
}

static bool is_in_labels_folder(fm_span path, const void *files)
{
    return lies_in(files, path, "labels");
}

static bool is_no_photograph(fm_span path, const void *files)
{
    return !is_in_picture_folder(path, files) || !fm_is_picture_name(path);
}

static bool may_hold_labels(fm_span path, const void *data)
{
    const fm_plan *plan = data;
    return fm_format_reads(plan->format, fm_path_extension(path)) &&
           !lies_in(&plan->labels, path, "ImageSets sets") && !fm_is_companion(plan, path);
}

static fm_status copy_pictures(const fm_files *from, fm_files *pictures, fm_error *err)
{
    pictures->root = from->root;
    for (size_t i = 0; i < fm_list_count(&from->paths); i++) {
        const fm_span path = fm_list_at(&from->paths, i);
        if (fm_is_picture_name(path) && !fm_list_add(&pictures->paths, path))
            return fm_fail_memory(err);
    }
    fm_list_narrow(&pictures->paths, is_in_picture_folder, pictures);
    return FM_OK;
}

fm_status fm_plan_list_pictures(fm_plan *plan, const char *folder, fm_error *err)
{
    FM_TRY(fm_files_list(plan->context, folder, &plan->pictures, err));
    fm_list_keep(&plan->pictures.paths, is_picture, NULL);
    fm_list_narrow(&plan->pictures.paths, is_in_picture_folder, &plan->pictures);
    return FM_OK;
}

/* Masks are pictures too, but not the ones that they label. */
static bool is_no_mask(fm_span path, const void *data)
{
    const fm_plan *plan = data;
    return is_in_picture_folder(path, &plan->pictures) ||
           !fm_format_reads(plan->format, fm_path_extension(path));
}

static fm_status settle_pictures(fm_plan *plan, const char *folder, fm_error *err)
{
    if (plan->pictures_named || !plan->format)
        return FM_OK;
    fm_list_keep(&plan->pictures.paths, is_no_mask, plan);
    fm_path mirror;
    if (fm_list_count(&plan->pictures.paths) > 0 ||
        !fm_find_picture_folder(fm_span_of(folder), &mirror))
        return FM_OK;
    return fm_plan_list_pictures(plan, mirror.text, err);
}

fm_status fm_plan_folder(fm_plan *plan, const char *folder, fm_error *err)
{
    fm_files *labels = &plan->labels;
    FM_TRY(fm_files_list(plan->context, folder, labels, err));
    if (!plan->pictures_named)
        FM_TRY(copy_pictures(labels, &plan->pictures, err));

    fm_list_keep(&labels->paths, may_hold_labels, plan);
    fm_list_narrow(&labels->paths, is_in_labels_folder, labels);
    fm_list_narrow(&labels->paths, is_no_photograph, labels);
    FM_TRY(fm_plan_choose_split(plan, folder, err));
    FM_TRY(fm_plan_choose_format(plan, err));
    FM_TRY(settle_pictures(plan, folder, err));
    if (plan->split)
        fm_files_narrow_to_split(&plan->pictures, plan->split);
    return FM_OK;
}
