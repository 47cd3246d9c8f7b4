#include "metric/operating.h"

#include "stats/moments.h"

/* `in_zone` counts the truths of each class and zone. */
static void count_image(const fm_match_table *table, size_t number, const double *conf,
                        double least_conf, fm_operating *operating, size_t *in_zone)
{
    const fm_policy *policy = &table->policy;
    const fm_outcomes outcomes = table->outcomes;
    const fm_match_image image = table->images.at[number];
    const size_t lane = fm_match_table_operating_lane(table);
    fm_verdict_counts counts = {0};

    const fm_truth_row *truths = table->truths.at + image.first_truth;
    for (size_t i = 0; i < image.truths; i++) {
        if (truths[i].zone != FM_NONE)
            in_zone[truths[i].class_index * (policy->edges + 1) + truths[i].zone]++;
        counts.truths += fm_truth_counts_in(policy, truths[i], 0);
    }

    const fm_match_row *rows = table->rows.at + image.first_row;
    for (size_t i = 0; i < image.rows && rows[i].score >= least_conf; i++) {
        const fm_match_row row = rows[i];
        if (row.score < conf[row.class_index])
            continue;
        operating->kept[row.outcome]++;
        fm_verdict_counts_add(&counts, &outcomes, row.outcome, lane, 1);
        fm_verdict_counts_add(&operating->by_class[row.class_index], &outcomes, row.outcome, lane,
                              1);
    }
    operating->by_image[number] = counts;
}

static void sum_zones(const fm_policy *policy, const size_t *in_zone, size_t *in_range)
{
    for (size_t range = 0; range < policy->ranges; range++) {
        for (uint32_t zone = 0; zone <= policy->edges; zone++)
            in_range[range] +=
                fm_truth_counts_in(policy, (fm_truth_row){0, zone}, range) ? in_zone[zone] : 0;
    }
}

bool fm_operating_count(const fm_match_table *table, const double *conf, fm_operating *operating)
{
    const fm_policy *policy = &table->policy;
    const size_t classes = table->catalog.classes.count;
    const size_t zones = policy->edges + 1;
    *operating = (fm_operating){
        .by_image = fm_alloc(table->images.count, sizeof *operating->by_image),
        .by_class = fm_alloc_zeroed(classes, sizeof *operating->by_class),
        .kept = fm_alloc_zeroed(table->outcomes.count, sizeof *operating->kept),
        .truths = fm_alloc_zeroed(classes * policy->ranges, sizeof *operating->truths),
    };
    size_t *in_zone = fm_alloc_zeroed(classes * zones, sizeof *in_zone);
    const bool ok = operating->by_image && operating->by_class && operating->kept &&
                    operating->truths && in_zone;

    double least_conf = INFINITY;
    for (size_t c = 0; c < classes; c++)
        least_conf = fmin(least_conf, conf[c]);
    for (size_t i = 0; ok && i < table->images.count; i++)
        count_image(table, i, conf, least_conf, operating, in_zone);
    for (size_t c = 0; ok && c < classes; c++) {
        sum_zones(policy, &in_zone[c * zones], &operating->truths[c * policy->ranges]);
        operating->by_class[c].truths = operating->truths[c * policy->ranges];
    }
    fm_free(in_zone);
    return ok;
}

void fm_operating_release(fm_operating *operating)
{
    fm_free(operating->by_image);
    fm_free(operating->by_class);
    fm_free(operating->kept);
    fm_free(operating->truths);
    *operating = (fm_operating){0};
}

fm_verdict_counts fm_operating_lane(const fm_match_table *table, const fm_operating *operating,
                                    size_t threshold, size_t range)
{
    const size_t lane = fm_policy_lane(&table->policy, threshold, range);
    fm_verdict_counts counts = {0};
    for (size_t c = 0; c < table->catalog.classes.count; c++)
        counts.truths += operating->truths[c * table->policy.ranges + range];
    for (size_t i = 0; i < table->outcomes.count; i++)
        fm_verdict_counts_add(&counts, &table->outcomes, i, lane, operating->kept[i]);
    return counts;
}

fm_tallies fm_tallies_of(fm_verdict_counts counts)
{
    const double tp = (double)counts.tp;
    const double fp = (double)counts.fp;
    const double fn = (double)counts.truths - tp;
    return (fm_tallies){
        .tp = tp,
        .fp = fp,
        .fn = fn,
        .duplicates = (double)counts.duplicates,
        .precision = fm_quotient(tp, tp + fp),
        .recall = fm_quotient(tp, tp + fn),
        .f1 = fm_quotient(2 * tp, 2 * tp + fp + fn),
    };
}
