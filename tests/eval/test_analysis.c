#include "support/scenes.h"
#include "support/test.h"

#define A              \
    {                  \
        10, 10, 20, 20 \
    }
#define B              \
    {                  \
        50, 50, 20, 20 \
    }

enum { APPLE = 1, PEAR = 2 };

static fm_dataset *truth, *found;
static fm_eval_options options;

static void start(fm_dataset *labels, fm_dataset *detections)
{
    truth = labels;
    found = detections;
    fm_eval_options_init(&options, sizeof options);
    options.pairs = true;
}

static void start_random(int round, int images)
{
    random_datasets((random_scenes){(uint64_t)round, 1, images, 3, 25}, &truth, &found);
    start(truth, found);
    options.match = round % 2 ? FM_MATCH_CENTER : FM_MATCH_BOX;
    options.protocol = round % 4 == 2 ? "voc" : NULL;
    options.assignment = round % 4 == 3 ? FM_ASSIGN_OPTIMAL : FM_ASSIGN_AUTO;
}

static fm_result *evaluate(void)
{
    fm_result *result;
    REQUIRE_OK(fm_evaluate(NULL, truth, found, &options, &result, &test_error));
    return result;
}

static fm_slices *slice(const fm_result *result, const char *by)
{
    fm_slices *slices;
    REQUIRE_OK(fm_slices_make(NULL, result, truth, by, &slices, &test_error));
    return slices;
}

/* Frees the result. */
static void require_equal(const fm_slice_result *row, fm_result *alone)
{
    const fm_summary *want = fm_result_summary(alone);
    REQUIRE(row->objects == want->objects && row->images == want->images);
    REQUIRE(fabs(row->ap - want->ap) < 1e-12 || (isnan(row->ap) && isnan(want->ap)));
    ck_assert_mem_eq(&row->tallies, &want->pooled, sizeof row->tallies);
    ck_assert_mem_eq(&row->recall_ci, &want->recall_ci, sizeof row->recall_ci);
    ck_assert_mem_eq(&row->precision_ci, &want->precision_ci, sizeof row->precision_ci);
    ck_assert_mem_eq(&row->count, &want->count, sizeof row->count);
    fm_result_free(alone);
}

LOOP_TEST(a_class_slice_equals_evaluating_the_class_alone, 4)
{
    start_random(round_index, 20);
    fm_result *result = evaluate();
    fm_slices *slices = slice(result, "Class");
    size_t count;
    const fm_slice_result *rows = fm_slices_rows(slices, &count);
    REQUIRE(count == 3);
    for (size_t i = 0; i < count; i++) {
        options.classes = rows[i].name;
        require_equal(&rows[i], evaluate());
    }
    fm_slices_free(slices);
    fm_result_free(result);
}

LOOP_TEST(a_manifest_slice_equals_evaluating_its_images_alone, 4)
{
    start_random(round_index, 6);
    options.manifest = write_text(
        "m.csv", "image_id,camera\n1,cam 10\n2,cam 10\n3,cam 10\n4,cam 9\n5,cam 9\n6,cam 9\n");
    fm_result *result = evaluate();
    fm_slices *slices = slice(result, "camera");
    size_t count;
    const fm_slice_result *rows = fm_slices_rows(slices, &count);
    REQUIRE(count == 2 && strcmp(rows[0].name, "cam 9") == 0);
    for (int i = 0; i < 2; i++) {
        fm_dataset_free(truth);
        fm_dataset_free(found);
        random_datasets((random_scenes){(uint64_t)round_index, 4 - 3 * i, 3, 3, 25}, &truth,
                        &found);
        options.manifest = NULL;
        require_equal(&rows[i], evaluate());
    }
    fm_slices_free(slices);
    fm_result_free(result);
}

TEST(size_slices_equal_the_results_sizes)
{
    start_random(0, 20);
    fm_result *result = evaluate();
    fm_slices *slices = slice(result, "size");
    size_t count;
    const fm_size_result *sizes = fm_result_sizes(result, &count);
    for (size_t i = 0; i < count; i++)
        ck_assert_mem_eq(&fm_slices_rows(slices, &count)[i].tallies, &sizes[i].tallies,
                         sizeof(fm_tallies));
    fm_slices_free(slices);
    fm_result_free(result);
}

TEST(an_attribute_has_a_recall_but_no_precision)
{
    start(DATASET(1, {1, APPLE, A, 0, 0}, {1, APPLE, B, 0, 0}, {1, APPLE, {80, 80, 9, 9}, 0, 0}),
          DATASET(1, {1, APPLE, A, 0.9, 0}, {1, APPLE, B, 0.1, 0}));
    REQUIRE(fm_dataset_push_attribute(truth, 0, fm_span_of("Visibility"), fm_span_of("full")));
    REQUIRE(fm_dataset_push_attribute(truth, 1, fm_span_of("Visibility"), fm_span_of("full")));
    fm_result *result = evaluate();
    fm_slices *slices = slice(result, "visibility");
    size_t count;
    const fm_slice_result *rows = fm_slices_rows(slices, &count);
    REQUIRE(count == 2 && strcmp(rows[0].name, "(none)") == 0 && rows[0].tallies.recall == 0);
    REQUIRE(rows[1].objects == 2 && rows[1].tallies.recall == 0.5 &&
            isnan(rows[1].tallies.precision));
    fm_slices_free(slices);

    REQUIRE_FAILURE(fm_slices_make(NULL, result, truth, "colour", &slices, &test_error),
                    FM_ERROR_INPUT, "class, size, group, Visibility, or");
    fm_result_free(result);
    options.pairs = false;
    result = evaluate();
    REQUIRE_FAILURE(fm_slices_make(NULL, result, truth, "visibility", &slices, &test_error),
                    FM_ERROR_ARGUMENT, "pairs");
    fm_result_free(result);
}

static fm_diagnosis *diagnose(const fm_result *result)
{
    fm_diagnosis *diagnosis;
    REQUIRE_OK(fm_diagnose(NULL, result, truth, found, &diagnosis, &test_error));
    return diagnosis;
}

LOOP_TEST(kinds_sum_to_fp_and_the_confusion_to_the_tallies, 8)
{
    start_random(round_index, 20);
    fm_result *result = evaluate();
    fm_diagnosis *diagnosis = diagnose(result);
    size_t count, cell_count;
    const fm_class_result *classes = fm_result_classes(result, &count);
    const fm_confusion *cells = fm_diagnosis_confusion(diagnosis, &cell_count);
    for (uint32_t c = 0; c < count; c++) {
        double diagonal = 0, row = 0, column = 0, false_positives = 0;
        for (size_t i = 0; i < cell_count; i++) {
            const double n = (double)cells[i].count;
            diagonal += cells[i].true_class == c && cells[i].predicted_class == c ? n : 0;
            row += cells[i].true_class == c ? n : 0;
            column += cells[i].predicted_class == c ? n : 0;
        }
        for (unsigned kind = FM_JUDGED_DUPLICATE; kind <= FM_JUDGED_BACKGROUND; kind++)
            false_positives += (double)fm_diagnosis_count(diagnosis, c, kind);
        const fm_tallies want = classes[c].tallies;
        REQUIRE(diagonal == want.tp && row == want.tp + want.fn && column == want.tp + want.fp);
        REQUIRE(false_positives == want.fp);
        REQUIRE((double)fm_diagnosis_count(diagnosis, c, FM_JUDGED_DUPLICATE) == want.duplicates);
    }
    fm_diagnosis_free(diagnosis);
    fm_result_free(result);
}

TEST(each_false_positive_takes_the_first_kind_that_fits)
{
    start(DATASET(1, {1, APPLE, A, 0, 0}, {1, PEAR, B, 0, 0}),
          DATASET(1, {1, PEAR, A, 0.9, 0}, {1, APPLE, {12, 10, 20, 20}, 0.8, 0},
                  {1, APPLE, A, 0.7, 0}, {1, APPLE, B, 0.6, 0},
                  {1, APPLE, {22, 10, 20, 20}, 0.5, 0}, {1, APPLE, {80, 10, 10, 10}, 0.4, 0},
                  {1, PEAR, B, 0.1, 0}));
    fm_result *result = evaluate();
    fm_diagnosis *diagnosis = diagnose(result);
    const fm_judgement_kind want[] = {
        FM_JUDGED_WRONG_CLASS,   FM_JUDGED_HIT,        FM_JUDGED_DUPLICATE, FM_JUDGED_WRONG_CLASS,
        FM_JUDGED_POORLY_PLACED, FM_JUDGED_BACKGROUND, FM_JUDGED_MISS};
    size_t count;
    const fm_judgement *got = fm_diagnosis_judgements(diagnosis, &count);
    REQUIRE(count == FM_LENGTH(want));
    for (size_t i = 0; i < count; i++)
        ck_assert_int_eq(got[i].kind, want[i]);
    REQUIRE(got[1].closeness == 18.0 / 22 && got[4].closeness == 0.25 && got[6].truth == 1);

    const fm_confusion cells[] = {{0, 0, 1}, {1, 0, 1}, {FM_NONE, 0, 3}, {FM_NONE, 1, 1}};
    ck_assert_mem_eq(fm_diagnosis_confusion(diagnosis, &count), cells, sizeof cells);
    fm_diagnosis_free(diagnosis);

    fm_reliability_bin bins[2];
    ck_assert_double_eq_tol(fm_result_reliability(result, bins, 2), (0.4 + 2.5) / 6, 1e-12);
    REQUIRE(bins[0].detections == 1 && bins[1].precision == 0.2);
    fm_result_free(result);
}
