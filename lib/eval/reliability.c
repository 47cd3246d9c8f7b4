/* Whether a score of 0.8 means a hit 8 times in 10. */
#include <fruitmetrics/analysis.h>

#include "eval/result.h"
#include "stats/moments.h"

/* Leaves sums in the bins; false if a score is no probability. */
static bool sum_bins(const fm_result *result, fm_reliability_bin *bins, size_t count)
{
    const fm_match_table *table = result->table;
    const size_t lane = fm_match_table_operating_lane(table);
    for (size_t place = 0; place < table->images.count; place++) {
        const fm_match_image image = table->images.at[result->image_order[place]];
        for (size_t i = 0; i < image.rows; i++) {
            const fm_match_row row = table->rows.at[image.first_row + i];
            const fm_verdict verdict = fm_outcome_verdict(&table->outcomes, row.outcome, lane);
            if (!fm_result_keeps(result, row) || verdict == FM_IGNORED)
                continue;
            if (row.score < 0 || row.score > 1)
                return false;
            fm_reliability_bin *bin = &bins[fm_min((size_t)(row.score * (double)count), count - 1)];
            bin->detections++;
            bin->mean_score += row.score;
            bin->precision += verdict == FM_TRUE_POSITIVE;
        }
    }
    return true;
}

double fm_result_reliability(const fm_result *result, fm_reliability_bin *bins, size_t count)
{
    for (size_t i = 0; i < count; i++)
        bins[i] = (fm_reliability_bin){0};
    const bool defined = count > 0 && result->method.ranked && sum_bins(result, bins, count);

    double gaps = 0;
    double total = 0;
    for (size_t i = 0; i < count; i++) {
        const double detections = defined ? (double)bins[i].detections : 0;
        gaps += fabs(bins[i].mean_score - bins[i].precision);
        total += detections;
        bins[i] =
            (fm_reliability_bin){(size_t)detections, fm_quotient(bins[i].mean_score, detections),
                                 fm_quotient(bins[i].precision, detections)};
    }
    return fm_quotient(gaps, total);
}
