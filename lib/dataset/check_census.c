/* Counting a dataset's images and objects, and reading a check's result. */
#include "dataset/check.h"

static void observe(fm_running *it, double value)
{
    const double step = value - it->mean;
    it->mean += step / ++it->count;
    it->squares += step * (value - it->mean);
}

static uint32_t class_named(fm_check *check, fm_span name, fm_map *by_name)
{
    const uint32_t text = fm_strings_add(&check->texts, name);
    uint32_t index = fm_map_get(by_name, text);
    if (text == FM_NONE || index != FM_NONE)
        return index;
    index = (uint32_t)check->classes.count;
    return FM_PUSH(check->classes, (fm_census){.name = text}) && fm_map_put(by_name, text, index)
               ? index
               : FM_NONE;
}

/* A parent category has no objects, and gets no class. */
static bool join_classes(fm_check *check, const fm_dataset *dataset, uint32_t *class_of)
{
    fm_map by_name = {0};
    bool ok = true;
    for (uint32_t i = 0; ok && i < check->classes.count; i++)
        ok = fm_map_put(&by_name, check->classes.at[i].name, i);
    for (size_t i = 0; ok && i < dataset->classes.count; i++) {
        fm_label room;
        if (dataset->classes.at[i].flags & FM_CLASS_PARENT)
            continue;
        class_of[i] =
            class_named(check, fm_span_of(fm_dataset_class_label(dataset, i, &room)), &by_name);
        ok = class_of[i] != FM_NONE;
    }
    fm_map_release(&by_name);
    return ok;
}

typedef struct counting {
    fm_check *check;
    fm_checked *checked;
    const fm_dataset *dataset;
    const uint32_t *class_of;
    size_t *in_image; /* Objects of each of the check's classes; zero between images. */
} counting;

static void count_object(const counting *it, const fm_image *image, size_t object)
{
    const fm_objects *objects = &it->dataset->objects;
    const uint32_t class_index = it->class_of[objects->class_index[object]];
    const bool normalized = image->flags & FM_IMAGE_NORMALIZED;
    const bool measurable =
        !(fm_objects_flags(objects, object) & FM_OBJECT_POINT) && (!normalized || image->width > 0);
    it->in_image[class_index]++;
    it->checked->class_objects.at[class_index]++;

    fm_census *const all[] = {&it->check->total, &it->checked->census,
                              &it->check->classes.at[class_index]};
    for (size_t i = 0; i < FM_LENGTH(all); i++) {
        all[i]->objects++;
        if (measurable) {
            observe(&all[i]->width, objects->box[object].w * (normalized ? image->width : 1));
            observe(&all[i]->height, objects->box[object].h * (normalized ? image->height : 1));
        }
    }
}

static void count_image(const counting *it, size_t image)
{
    const fm_dataset *dataset = it->dataset;
    const size_t first = dataset->by_image.start[image], end = dataset->by_image.start[image + 1];
    observe(&it->check->total.per_image, (double)(end - first));
    observe(&it->checked->census.per_image, (double)(end - first));
    for (size_t at = first; at < end; at++)
        count_object(it, &dataset->images.at[image], fm_grouping_at(&dataset->by_image, at));

    for (size_t at = first; at < end; at++) {
        const uint32_t class_index =
            it->class_of[dataset->objects.class_index[fm_grouping_at(&dataset->by_image, at)]];
        if (it->in_image[class_index] > 0)
            observe(&it->check->classes.at[class_index].per_image,
                    (double)it->in_image[class_index]);
        it->in_image[class_index] = 0;
    }
}

static bool count_all(fm_check *check, const fm_dataset *dataset, const uint32_t *class_of)
{
    const size_t classes = check->classes.count;
    const counting it = {check, &check->datasets.at[check->datasets.count - 1], dataset, class_of,
                         fm_alloc_zeroed(classes, sizeof *it.in_image)};
    const bool ok = it.in_image && FM_EXTEND(it.checked->class_objects, it.in_image, classes);
    for (size_t i = 0; ok && i < dataset->images.count; i++)
        count_image(&it, i);
    for (size_t i = 0; ok && i < dataset->counts.count; i++) {
        const fm_count *row = &dataset->counts.at[i];
        check->total.counted += row->count;
        it.checked->census.counted += row->count;
        check->classes.at[class_of[row->class_index]].counted += row->count;
    }
    fm_free(it.in_image);
    return ok;
}

bool fm_check_take_census(fm_check *check, const fm_dataset *dataset, const char *name)
{
    const uint32_t text = fm_strings_add(&check->texts, fm_span_of(name));
    uint32_t *class_of = fm_alloc_zeroed(dataset->classes.count, sizeof *class_of);
    const bool ok =
        text != FM_NONE && class_of &&
        FM_PUSH(check->datasets, (fm_checked){.census.name = text, .format = dataset->format}) &&
        join_classes(check, dataset, class_of) && count_all(check, dataset, class_of);
    fm_free(class_of);
    return ok;
}

/* ---- Reading */

static fm_spread spread_of(fm_running it)
{
    return (fm_spread){it.count > 0 ? it.mean : NAN,
                       it.count > 1 ? sqrt(it.squares / (it.count - 1)) : NAN};
}

static fm_check_summary summary_of(const fm_check *check, const fm_census *it)
{
    return (fm_check_summary){.name = fm_strings_text(&check->texts, it->name),
                              .images = (size_t)it->per_image.count,
                              .objects = it->objects,
                              .per_image = spread_of(it->per_image),
                              .width = spread_of(it->width),
                              .height = spread_of(it->height),
                              .counted = it->counted};
}

fm_check_summary fm_check_total(const fm_check *check)
{
    return summary_of(check, &check->total);
}

fm_check_summary fm_check_dataset(const fm_check *check, size_t index)
{
    return index < check->datasets.count ? summary_of(check, &check->datasets.at[index].census)
                                         : (fm_check_summary){0};
}

size_t fm_check_class_count(const fm_check *check)
{
    return check->classes.count;
}

fm_check_summary fm_check_class(const fm_check *check, size_t index)
{
    return index < check->classes.count ? summary_of(check, &check->classes.at[index])
                                        : (fm_check_summary){0};
}

size_t fm_check_finding_count(const fm_check *check)
{
    return check->findings.count;
}

fm_finding fm_check_finding(const fm_check *check, size_t index)
{
    if (index >= check->findings.count)
        return (fm_finding){0};
    const fm_found *it = &check->findings.at[index];
    return (fm_finding){it->dataset,      it->other, it->oddity->code,
                        it->oddity->what, it->count, fm_strings_text(&check->texts, it->first)};
}
