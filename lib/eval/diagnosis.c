/* The verdicts stand as the matcher gave them. What is new is a look, across classes and with a
 * looser bar, at the truths that lie near each kept detection. */
#include "eval/diagnosis.h"

#include "base/parallel.h"
#include "eval/result.h"
#include "match/candidates.h"

#define POOR_IOU 0.1
#define POOR_RADII 2

enum { AT_OPERATING, AT_POOR, BATCH_PAIRS = 1024 }; /* The two lanes of the look. */

typedef struct examiner {
    const fm_context *context;
    fm_diagnosis *diagnosis;
    const fm_dataset *truth, *predictions;
    fm_join join;
    fm_policy policy;
    fm_scene scene;
    fm_candidates candidates;
    bool *found; /* For each of the truth's objects: taken by a kept detection of its class. */
    uint32_t *taken_as;  /* For each of those: 1 + the other class that it was taken for, or 0. */
    fm_sort_items cells; /* Parts of the confusion: its cell as the key, a count as the tag. */
} examiner;

/* One image, whose judgements of detections are in the order of the scene's. */
typedef struct image_view {
    const fm_match_table *table;
    fm_match_image image;
    fm_judgement *judgements;
} image_view;

const char *fm_judgement_kind_name(fm_judgement_kind kind)
{
    static const char *const NAMES[FM_JUDGEMENT_KINDS] = {
        "hit", "duplicate", "wrong_class", "poorly_placed", "background", "ignored", "miss"};
    return kind < FM_JUDGEMENT_KINDS ? NAMES[kind] : NULL;
}

static void set_policy(fm_policy *policy, const fm_policy *matched)
{
    const double operating = matched->threshold[matched->operating];
    *policy = *matched;
    policy->thresholds = 2;
    policy->operating = AT_OPERATING;
    policy->threshold[AT_OPERATING] = operating;
    policy->threshold[AT_POOR] =
        matched->match == FM_MATCH_CENTER ? POOR_RADII * operating : POOR_IOU;
    fm_policy_finish(policy);
}

static fm_judgement judgement_of(const fm_result *result, const fm_scene_object *object,
                                 size_t place, fm_judgement_kind kind)
{
    const bool miss = kind == FM_JUDGED_MISS;
    return (fm_judgement){
        .kind = kind,
        .image = (uint32_t)place,
        .class_index = result->class_number[object->class_index],
        .detection = miss ? FM_NONE : object->object,
        .truth = miss ? object->object : FM_NONE,
        .score = miss || isinf(object->score) ? NAN : object->score,
        .closeness = NAN,
        .box = object->box,
    };
}

/* Leaves only the kept detections in the scene. A false positive starts as background. */
static void start_judgements(examiner *exam, const image_view *view, size_t place)
{
    static const fm_judgement_kind KINDS[FM_VERDICTS] = {[FM_FALSE_POSITIVE] = FM_JUDGED_BACKGROUND,
                                                         [FM_TRUE_POSITIVE] = FM_JUDGED_HIT,
                                                         [FM_IGNORED] = FM_JUDGED_IGNORED};
    const fm_result *result = exam->diagnosis->result;
    const size_t lane = fm_match_table_operating_lane(view->table);
    fm_scene_object *detections = exam->scene.detections.objects.at;
    size_t kept = 0;
    for (size_t i = 0; i < view->image.rows; i++) {
        const fm_match_row row = view->table->rows.at[view->image.first_row + i];
        if (!fm_result_keeps(result, row))
            continue;
        const fm_verdict verdict = fm_outcome_verdict(&view->table->outcomes, row.outcome, lane);
        view->judgements[kept] = judgement_of(result, &detections[i], place, KINDS[verdict]);
        view->judgements[kept].truth = view->table->pairs.at[view->image.first_row + i].truth;
        detections[kept++] = detections[i];
    }
    exam->scene.detections.objects.count = kept;
}

static bool is_false_positive(fm_judgement_kind kind)
{
    return kind >= FM_JUDGED_DUPLICATE && kind <= FM_JUDGED_BACKGROUND;
}

/* What one truth would make of a false positive. */
static fm_judgement_kind kind_beside(const examiner *exam, const image_view *view, size_t pair)
{
    const fm_meeting meeting = exam->candidates.pairs.at[pair];
    const uint64_t *lanes =
        fm_policy_reached(&exam->policy, exam->candidates.closeness.at[pair].reach);
    const fm_scene_object *truth = &exam->scene.truths.objects.at[meeting.item];
    const fm_truth_row row = view->table->truths.at[view->image.first_truth + meeting.item];
    if (!fm_truth_counts_in(&view->table->policy, row, 0))
        return FM_JUDGED_BACKGROUND;
    if (truth->class_index != exam->scene.detections.objects.at[meeting.probe].class_index)
        return fm_lane_is_set(lanes, AT_OPERATING) ? FM_JUDGED_WRONG_CLASS : FM_JUDGED_BACKGROUND;
    if (fm_lane_is_set(lanes, AT_OPERATING) && exam->found[truth->object])
        return FM_JUDGED_DUPLICATE;
    return fm_lane_is_set(lanes, AT_POOR) ? FM_JUDGED_POORLY_PLACED : FM_JUDGED_BACKGROUND;
}

/* Of two equally close truths, the earlier. */
static bool is_closer(const fm_candidates *candidates, size_t pair, size_t best)
{
    if (best == SIZE_MAX)
        return true;
    const double lead = candidates->closeness.at[pair].value - candidates->closeness.at[best].value;
    return lead > 0 ||
           (lead == 0 && candidates->pairs.at[pair].item < candidates->pairs.at[best].item);
}

static uint32_t truth_of(const examiner *exam, size_t pair)
{
    return exam->scene.truths.objects.at[exam->candidates.pairs.at[pair].item].object;
}

/* Judges a detection by its pairs, from `first` up to `past`; gives the other class's truth that
 * it is confused with, as a pair, or SIZE_MAX. */
static size_t judge(const examiner *exam, const image_view *view, size_t first, size_t past)
{
    const fm_candidates *candidates = &exam->candidates;
    fm_judgement *judgement = &view->judgements[candidates->pairs.at[first].probe];
    const bool is_false = is_false_positive(judgement->kind);
    size_t behind = SIZE_MAX;
    size_t confused = SIZE_MAX;
    for (size_t pair = first; pair < past; pair++) {
        const uint32_t truth = truth_of(exam, pair);
        const fm_judgement_kind kind =
            is_false ? kind_beside(exam, view, pair) : FM_JUDGED_BACKGROUND;
        if (!is_false && truth == judgement->truth)
            behind = pair;
        if (kind == FM_JUDGED_BACKGROUND)
            continue;
        if (kind < judgement->kind ||
            (kind == judgement->kind && is_closer(candidates, pair, behind))) {
            judgement->kind = kind;
            behind = pair;
        }
        if (kind == FM_JUDGED_WRONG_CLASS && !exam->found[truth] && !exam->taken_as[truth] &&
            is_closer(candidates, pair, confused))
            confused = pair;
    }
    if (behind != SIZE_MAX) {
        judgement->truth = truth_of(exam, behind);
        judgement->closeness = fabs(candidates->closeness.at[behind].value);
    }
    return confused;
}

static fm_status judge_detections(examiner *exam, const image_view *view, fm_error *err)
{
    fm_candidates *candidates = &exam->candidates;
    FM_TRY(fm_candidates_begin(exam->context, candidates, &exam->policy, &exam->scene, true, err));
    while (fm_candidates_remain(candidates)) {
        FM_TRY(fm_candidates_next(candidates, BATCH_PAIRS, err));
        for (size_t first = 0, past; first < candidates->pairs.count; first = past) {
            past = fm_candidates_run_end(candidates, first);
            const size_t confused = judge(exam, view, first, past);
            if (confused != SIZE_MAX)
                exam->taken_as[truth_of(exam, confused)] =
                    1 + view->judgements[candidates->pairs.at[first].probe].class_index;
        }
    }
    return FM_OK;
}

/* Appends the misses, before matching changes any box. */
static void add_misses(examiner *exam, const image_view *view, size_t place)
{
    fm_diagnosis *diagnosis = exam->diagnosis;
    for (size_t i = 0; i < view->image.truths; i++) {
        const fm_scene_object *truth = &exam->scene.truths.objects.at[i];
        const fm_truth_row row = view->table->truths.at[view->image.first_truth + i];
        if (fm_truth_counts_in(&view->table->policy, row, 0) && !exam->found[truth->object])
            diagnosis->judgements.at[diagnosis->judgements.count++] =
                judgement_of(diagnosis->result, truth, place, FM_JUDGED_MISS);
    }
}

static fm_status examine_image(void *data, size_t place, unsigned worker, fm_error *err)
{
    (void)worker;
    examiner *exam = data;
    fm_diagnosis *diagnosis = exam->diagnosis;
    const fm_match_table *table = diagnosis->result->table;
    const uint32_t index = diagnosis->result->image_order[place];
    image_view view = {table, table->images.at[index], NULL};

    const size_t most = diagnosis->judgements.count + view.image.rows + view.image.truths + 1;
    if (!FM_RESERVE(diagnosis->judgements, most) ||
        !fm_scene_gather(&exam->scene, exam->truth, exam->predictions, &exam->join, index))
        return fm_fail_memory(err);
    if (exam->scene.detections.objects.count != view.image.rows ||
        exam->scene.truths.objects.count != view.image.truths)
        return fm_fail(err, FM_ERROR_ARGUMENT, "the result was not made from these datasets");

    view.judgements = &diagnosis->judgements.at[diagnosis->judgements.count];
    start_judgements(exam, &view, place);
    diagnosis->judgements.count += exam->scene.detections.objects.count;
    add_misses(exam, &view, place);
    return judge_detections(exam, &view, err);
}

static bool count_cell(examiner *exam, uint32_t true_class, uint32_t predicted_class, size_t count)
{
    const uint64_t key = (uint64_t)true_class << 32 | predicted_class;
    return count == 0 || FM_PUSH(exam->cells, (fm_sort_item){key, 0, (uint32_t)count});
}

/* A miss goes under the class that it was taken for; the false positives that took none are left.
 */
static bool count_judgements(examiner *exam)
{
    fm_diagnosis *diagnosis = exam->diagnosis;
    size_t *paired = fm_alloc_zeroed(diagnosis->classes, sizeof *paired);
    bool ok = paired != NULL;
    for (size_t i = 0; ok && i < diagnosis->judgements.count; i++) {
        const fm_judgement *it = &diagnosis->judgements.at[i];
        diagnosis->counts[it->class_index][it->kind]++;
        diagnosis->counts[diagnosis->classes][it->kind]++;
        if (it->kind != FM_JUDGED_MISS)
            continue;
        const uint32_t taken_as = exam->taken_as[it->truth] - 1; /* FM_NONE if it was not. */
        ok = count_cell(exam, it->class_index, taken_as, 1);
        if (taken_as != FM_NONE)
            paired[taken_as]++;
    }
    for (uint32_t c = 0; ok && c < diagnosis->classes; c++) {
        const fm_tallies tallies = diagnosis->result->classes[c].tallies;
        ok = count_cell(exam, c, c, diagnosis->counts[c][FM_JUDGED_HIT]) &&
             count_cell(exam, FM_NONE, c, (size_t)tallies.fp - paired[c]);
    }
    fm_free(paired);
    return ok;
}

static bool sum_cells(examiner *exam)
{
    fm_diagnosis *diagnosis = exam->diagnosis;
    bool ok = fm_sort(exam->cells.at, exam->cells.count, &exam->scene.sort_scratch);
    for (size_t i = 0; ok && i < exam->cells.count; i++) {
        const fm_sort_item cell = exam->cells.at[i];
        if (i == 0 || cell.key != exam->cells.at[i - 1].key)
            ok = FM_PUSH(diagnosis->confusion,
                         (fm_confusion){(uint32_t)(cell.key >> 32), (uint32_t)cell.key, 0});
        if (ok)
            diagnosis->confusion.at[diagnosis->confusion.count - 1].count += cell.tag;
    }
    return ok;
}

static fm_status examine(examiner *exam, fm_error *err)
{
    fm_diagnosis *diagnosis = exam->diagnosis;
    const fm_result *result = diagnosis->result;
    const fm_join_options options = fm_join_options_of(result->method.options);
    FM_TRY(fm_join_make(NULL, exam->truth, exam->predictions, &options, &exam->join, err));
    if (exam->join.classes.classes.count != diagnosis->classes)
        return fm_fail(err, FM_ERROR_ARGUMENT, "the result was not made from these datasets");

    set_policy(&exam->policy, &result->table->policy);
    diagnosis->counts = fm_alloc_zeroed(diagnosis->classes + 1, sizeof *diagnosis->counts);
    exam->found = fm_result_found_truths(result, exam->truth);
    exam->taken_as = fm_alloc_zeroed(exam->truth->objects.count, sizeof *exam->taken_as);
    FM_TRY(fm_allocated(diagnosis->counts && exam->found && exam->taken_as, err));

    const fm_loop loop = {"judging errors", result->summary.images, 1, examine_image, exam};
    FM_TRY(fm_parallel_for(exam->context, loop, err));
    return fm_allocated(count_judgements(exam) && sum_cells(exam), err);
}

fm_status fm_diagnose(fm_context *context, const fm_result *result, const fm_dataset *truth,
                      const fm_dataset *predictions, fm_diagnosis **diagnosis, fm_error *err)
{
    *diagnosis = NULL;
    FM_TRY(fm_result_check_pairs(result, predictions ? truth : NULL, predictions, err));
    fm_diagnosis *made = fm_alloc(1, sizeof *made);
    FM_TRY(fm_allocated(made, err));
    *made = (fm_diagnosis){.result = result, .classes = result->table->catalog.classes.count};

    examiner exam = {
        .context = context, .diagnosis = made, .truth = truth, .predictions = predictions};
    const fm_status status = examine(&exam, err);
    fm_join_release(&exam.join);
    fm_scene_release(&exam.scene);
    fm_candidates_release(&exam.candidates);
    fm_free(exam.found);
    fm_free(exam.taken_as);
    fm_free(exam.cells.at);

    if (status == FM_OK)
        *diagnosis = made;
    else
        fm_diagnosis_free(made);
    return status;
}

void fm_diagnosis_free(fm_diagnosis *diagnosis)
{
    if (!diagnosis)
        return;
    fm_free(diagnosis->judgements.at);
    fm_free(diagnosis->counts);
    fm_free(diagnosis->confusion.at);
    fm_free(diagnosis);
}

const fm_judgement *fm_diagnosis_judgements(const fm_diagnosis *diagnosis, size_t *count)
{
    *count = diagnosis->judgements.count;
    return diagnosis->judgements.at;
}

size_t fm_diagnosis_count(const fm_diagnosis *diagnosis, uint32_t class_index,
                          fm_judgement_kind kind)
{
    if (kind >= FM_JUDGEMENT_KINDS || (class_index >= diagnosis->classes && class_index != FM_NONE))
        return 0;
    return diagnosis->counts[fm_min(class_index, diagnosis->classes)][kind];
}

const fm_confusion *fm_diagnosis_confusion(const fm_diagnosis *diagnosis, size_t *count)
{
    *count = diagnosis->confusion.count;
    return diagnosis->confusion.at;
}
