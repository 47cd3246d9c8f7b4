/* Curves that are drawn from a result's table on request. */
#include "eval/result.h"

void fm_curve_release(fm_curve *curve)
{
    fm_free(curve->recall);
    *curve = (fm_curve){0};
}

fm_status fm_result_curve(const fm_result *result, size_t class_index, size_t threshold,
                          fm_curve *curve, fm_error *err)
{
    const fm_match_table *table = result->table;
    *curve = (fm_curve){0};
    if (class_index >= table->catalog.classes.count || threshold >= table->policy.thresholds)
        return fm_fail(err, FM_ERROR_ARGUMENT,
                       "there is no class %zu at threshold %zu; the result has %zu and %zu",
                       class_index, threshold, table->catalog.classes.count,
                       table->policy.thresholds);
    const size_t truths = result->classes[class_index].objects;
    if (!result->method.ranked || truths == 0)
        return FM_OK;

    const fm_ranked ranked = fm_ranking_of(&result->ranking, result->class_order[class_index]);
    const uint8_t *verdicts = fm_precision_verdicts(&result->measured, threshold);
    fm_trace trace = fm_trace_start(NULL);
    fm_points points;
    double *scores;
    const bool ok = fm_trace_raw(&trace, ranked, verdicts, truths, &points, &scores);
    if (ok) { /* The three columns are one block, which starts with the recalls. */
        *curve = (fm_curve){points.count, scores, points.precision, points.recall};
        trace.numbers.at = NULL;
    }
    fm_trace_release(&trace);
    return fm_allocated(ok, err);
}

/* Counts each row once, under the highest confidence that keeps it. */
static void bin_rows(const fm_match_table *table, const double *confs, size_t count,
                     fm_verdict_counts *bins)
{
    const size_t lane = fm_match_table_operating_lane(table);
    for (size_t i = 0; i < table->images.count; i++) {
        const fm_match_image image = table->images.at[i];
        const fm_match_row *rows = table->rows.at + image.first_row;
        size_t keeping = count;
        for (size_t row = 0; row < image.rows; row++) {
            while (keeping > 0 && confs[keeping - 1] > rows[row].score)
                keeping--;
            if (keeping > 0)
                fm_verdict_counts_add(&bins[keeping - 1], &table->outcomes, rows[row].outcome, lane,
                                      1);
        }
    }
}

fm_status fm_result_sweep(const fm_result *result, const double *confs, size_t count,
                          fm_tallies *tallies, fm_error *err)
{
    if (!result->method.ranked)
        return fm_fail(err, FM_ERROR_ARGUMENT,
                       "a sweep over confidences needs predictions matched by their scores");
    for (size_t i = 0; i < count; i++) {
        if (isnan(confs[i]) || (i > 0 && confs[i] < confs[i - 1]))
            return fm_fail(err, FM_ERROR_ARGUMENT, "the confidences of a sweep must rise");
    }
    fm_verdict_counts *bins = fm_alloc_zeroed(count, sizeof *bins);
    FM_TRY(fm_allocated(bins, err));
    bin_rows(result->table, confs, count, bins);

    fm_verdict_counts total = {.truths = (size_t)result->summary.objects};
    for (size_t i = count; i-- > 0;) {
        total = fm_verdict_counts_sum(total, bins[i]);
        tallies[i] = fm_tallies_of(total);
    }
    fm_free(bins);
    return FM_OK;
}
