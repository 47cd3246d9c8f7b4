/* A result's AP and AR: overall, by class, threshold and size, and COCO's twelve statistics. */
#include "eval/result.h"

enum { COCO_AP_BY_SIZE = 3, COCO_AR_BY_CAP = 6, COCO_AR_BY_SIZE = 9, COCO_SIZES = 3 };

typedef struct averager {
    const fm_result *result;
    size_t last_cap;
    fm_selection headline; /* Every class, at the thresholds of the headline figure. */
    double *room;
} averager;

static const fm_slice *slice_of(const averager *means, size_t range, size_t cap)
{
    if (!fm_result_knows_range(means->result, range))
        return NULL;
    return fm_precision_slice(&means->result->measured, range, cap);
}

static double ap_of(const averager *means, size_t range, fm_selection selection)
{
    const fm_slice *slice = slice_of(means, range, means->last_cap);
    return slice ? fm_precision_ap(&means->result->measured, slice, selection, means->room) : NAN;
}

static double ar_of(const averager *means, size_t range, size_t cap)
{
    const fm_slice *slice = slice_of(means, range, cap);
    return slice ? fm_precision_ar(&means->result->measured, slice, means->headline, means->room)
                 : NAN;
}

static fm_selection at_threshold(fm_selection selection, size_t threshold)
{
    return (fm_selection){selection.first_class, selection.classes, threshold, 1};
}

/* FM_NONE if no threshold is that IoU. */
static size_t threshold_of_iou(const fm_result *result, double iou)
{
    const fm_policy *policy = &result->table->policy;
    for (size_t t = 0; policy->match != FM_MATCH_CENTER && t < policy->thresholds; t++) {
        if (policy->threshold[t] == iou)
            return t;
    }
    return FM_NONE;
}

static double ap_at_iou(const averager *means, size_t range, fm_selection selection, double iou)
{
    const size_t threshold = threshold_of_iou(means->result, iou);
    return threshold != FM_NONE ? ap_of(means, range, at_threshold(selection, threshold)) : NAN;
}

fm_ap_figures fm_result_ap_figures(const fm_result *result, const double *aps)
{
    const fm_method *method = &result->method;
    const size_t at50 = threshold_of_iou(result, 0.5);
    const size_t at75 = threshold_of_iou(result, 0.75);
    return (fm_ap_figures){
        .ap = method->averaged ? fm_ap_mean(aps, method->listed) : aps[method->operating],
        .ap50 = at50 != FM_NONE ? aps[at50] : NAN,
        .ap75 = at75 != FM_NONE ? aps[at75] : NAN,
    };
}

static void fill_classes(const averager *means, fm_result *result)
{
    size_t defined = 0;
    for (size_t i = 0; i < means->headline.classes; i++) {
        fm_class_result *it = &result->classes[i];
        const fm_selection alone = {i, 1, means->headline.first_threshold,
                                    means->headline.thresholds};
        it->ap = ap_of(means, 0, alone);
        it->ap50 = ap_at_iou(means, 0, alone, 0.5);
        it->ap75 = ap_at_iou(means, 0, alone, 0.75);
        it->pr_auc = result->method.ranked ? result->measured.pr_auc[i] : NAN;
    }
    for (size_t i = 0; i < means->headline.classes; i++) {
        if (!isnan(result->classes[i].pr_auc))
            means->room[defined++] = result->classes[i].pr_auc;
    }
    result->summary.pr_auc = fm_ap_mean(means->room, defined);
}

/* The ranking has counted them already, if there is one. */
static void count_detections(fm_result *result, double *room)
{
    const fm_match_table *table = result->table;
    const size_t classes = table->catalog.classes.count;
    memset(room, 0, classes * sizeof *room);
    for (size_t i = 0; !result->method.ranked && i < table->rows.count; i++)
        room[table->rows.at[i].class_index]++;
    for (size_t i = 0; i < classes; i++) {
        const uint32_t index = result->class_order[i];
        result->classes[i].detections = result->method.ranked
                                            ? fm_ranking_of(&result->ranking, index).count
                                            : (size_t)room[index];
    }
}

/* They are COCO's only under its interpolation, over IoU. */
static void fill_coco(const averager *means, fm_result *result)
{
    const fm_policy *policy = &result->table->policy;
    fm_summary *summary = &result->summary;
    double *coco = summary->coco;
    for (size_t i = 0; i < FM_COCO_STATISTICS; i++)
        coco[i] = NAN;
    if (result->method.interpolation != FM_AP_101_POINT || policy->match == FM_MATCH_CENTER)
        return;

    coco[0] = summary->ap;
    coco[1] = summary->ap50;
    coco[2] = summary->ap75;
    for (size_t i = 0; i < COCO_SIZES && i + 1 < policy->ranges; i++) {
        coco[COCO_AP_BY_SIZE + i] = result->sizes[i + 1].ap;
        coco[COCO_AR_BY_SIZE + i] = result->sizes[i + 1].ar;
    }
    coco[COCO_AR_BY_CAP] = ar_of(means, 0, 0);
    coco[COCO_AR_BY_CAP + 1] = ar_of(means, 0, 1);
    coco[COCO_AR_BY_CAP + 2] = result->sizes[0].ar;
}

fm_status fm_result_fill_averages(fm_result *result, fm_error *err)
{
    const fm_method *method = &result->method;
    const fm_policy *policy = &result->table->policy;
    const size_t classes = result->table->catalog.classes.count;
    const fm_selection listed = {0, classes, 0, method->listed};
    const averager means = {
        .result = result,
        .last_cap = policy->caps - 1,
        .headline = method->averaged ? listed : at_threshold(listed, policy->operating),
        .room = fm_alloc(classes * method->listed, method->recall_step_count * sizeof(double)),
    };
    FM_TRY(fm_allocated(means.room, err));

    for (size_t t = 0; t < policy->thresholds; t++)
        result->thresholds[t].ap = ap_of(&means, 0, at_threshold(listed, t));
    for (size_t range = 0; range < policy->ranges; range++) {
        result->sizes[range].ap = ap_of(&means, range, means.headline);
        result->size_ap50[range] = ap_at_iou(&means, range, listed, 0.5);
        result->sizes[range].ar = ar_of(&means, range, means.last_cap);
    }
    result->summary.ap = result->sizes[0].ap;
    result->summary.ap50 = result->size_ap50[0];
    result->summary.ap75 = ap_at_iou(&means, 0, listed, 0.75);
    fill_classes(&means, result);
    count_detections(result, means.room);
    fill_coco(&means, result);
    fm_free(means.room);
    return FM_OK;
}
