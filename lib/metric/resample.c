#include "metric/resample.h"

#include "metric/trace.h"

/* The points of one curve in one resample, which fill their room from its end. */
typedef struct fm_kept_points {
    double *recall, *precision;
    size_t first;
    size_t steps_left; /* Those that the walk has yet to pass. */
} fm_kept_points;

/* Sloped interpolations have steps of their own. */
static size_t steps_of(const fm_resampler *resampler, double *usual, const double **steps)
{
    const fm_ap_rule *rule = &resampler->rule;
    *steps = fm_ap_is_sampled(rule->interpolation) ? rule->steps : usual;
    if (rule->interpolation == FM_AP_ALL_POINT)
        return 0;
    return *steps == usual ? fm_ap_usual_steps(rule->interpolation, usual) : rule->step_count;
}

typedef struct backward_walk {
    fm_resampler *resampler;
    const double *steps;
    size_t step_count;
    bool even;   /* AP is the mean of samples at the usual steps, which the kernels can take. */
    size_t room; /* Otherwise, points for each curve and resample. */
} backward_walk;

static bool is_evenly_sampled(const fm_ap_rule *rule)
{
    double usual[FM_MOST_USUAL_STEPS];
    return fm_ap_is_sampled(rule->interpolation) &&
           rule->step_count == fm_ap_usual_steps(rule->interpolation, usual) &&
           memcmp(rule->steps, usual, rule->step_count * sizeof *usual) == 0;
}

static fm_even_samples samples_of(const backward_walk *walk, size_t threshold)
{
    return (fm_even_samples){&walk->resampler->samples[threshold * walk->step_count],
                             (int32_t)walk->step_count - 1};
}

static void count_rows(fm_resampler *resampler, fm_ranked ranked)
{
    const fm_outcomes *outcomes = &resampler->table->outcomes;
    for (size_t i = 0; i < ranked.count; i++) {
        const uint32_t outcome = ranked.items[i].tag;
        const fm_times *times = &resampler->times[ranked.items[i].index];
        if (resampler->roles[outcome] != FM_ROLE_ABSENT)
            resampler->kernels->add(&resampler->rows, times);
        for (size_t t = 0; resampler->roles[outcome] == FM_ROLE_EVENT && t < resampler->thresholds;
             t++) {
            fm_backward_curve *curve = &resampler->curves.at[t];
            const fm_verdict verdict = fm_outcome_verdict(outcomes, outcome, t);
            if (verdict != FM_FALSE_POSITIVE)
                resampler->kernels->add(verdict == FM_IGNORED ? &curve->ignored : &curve->hits,
                                        times);
        }
    }
}

static void keep(fm_kept_points *kept, double recall, double precision)
{
    kept->first--;
    kept->recall[kept->first] = recall;
    kept->precision[kept->first] = precision;
}

/* Leaves behind the steps above `recall`, and gives the hits at which to look again: one more than
 * the next step needs, against rounding. */
static int32_t next_watch(const backward_walk *walk, fm_kept_points *kept, double recall,
                          double truths)
{
    while (kept->steps_left > 0 && walk->steps[kept->steps_left - 1] > recall)
        kept->steps_left--;
    return kept->steps_left > 0 ? (int32_t)(walk->steps[kept->steps_left - 1] * truths) + 1 : -1;
}

/* Each curve keeps its last point, where a sloped interpolation starts to fall. */
static void start_curve(const backward_walk *walk, size_t threshold)
{
    fm_resampler *resampler = walk->resampler;
    fm_backward_curve *curve = &resampler->curves.at[threshold];
    for (size_t i = 0; i < FM_RESAMPLES_A_BLOCK; i++) {
        const size_t number = threshold * FM_RESAMPLES_A_BLOCK + i;
        double *room = &resampler->numbers.at[2 * walk->room * number];
        fm_kept_points *kept = &resampler->kept.at[number];
        *kept = (fm_kept_points){room, room + walk->room, walk->room, walk->step_count};

        const double truths = resampler->truths.in[i];
        const double hits = curve->hits.in[i];
        const double judged = resampler->rows.in[i] - curve->ignored.in[i];
        curve->watched.in[i] = truths > 0 ? next_watch(walk, kept, hits / truths, truths) : -1;
        if (truths > 0 && judged > 0 && fm_ap_is_sloped(resampler->rule.interpolation))
            keep(kept, hits / truths, hits / judged);
    }
}

/* Keeps both ends of a hit's copies wherever a step lies between them or on one. */
static void keep_points(const backward_walk *walk, size_t threshold, const fm_times *times)
{
    fm_resampler *resampler = walk->resampler;
    fm_backward_curve *curve = &resampler->curves.at[threshold];
    for (size_t i = 0; i < FM_RESAMPLES_A_BLOCK; i++) {
        if (times->in[i] == 0 || curve->hits.in[i] > curve->watched.in[i])
            continue;
        fm_kept_points *kept = &resampler->kept.at[threshold * FM_RESAMPLES_A_BLOCK + i];
        const double truths = resampler->truths.in[i];
        const double before = curve->hits.in[i] / truths;
        if (walk->steps[kept->steps_left - 1] < before || kept->first < 2)
            continue;
        keep(kept, (curve->hits.in[i] + times->in[i]) / truths, curve->envelope[i]);
        keep(kept, before, curve->envelope[i]);
        curve->watched.in[i] = next_watch(walk, kept, before, truths);
    }
}

static void pass_row(const backward_walk *walk, uint32_t outcome, const fm_times *times)
{
    fm_resampler *resampler = walk->resampler;
    const fm_resample_kernels *kernels = resampler->kernels;
    const uint8_t role = resampler->roles[outcome];
    for (size_t t = 0; role == FM_ROLE_EVENT && t < resampler->thresholds; t++) {
        fm_backward_curve *curve = &resampler->curves.at[t];
        const fm_verdict verdict = fm_outcome_verdict(&resampler->table->outcomes, outcome, t);
        if (verdict == FM_IGNORED)
            kernels->subtract(&curve->ignored, times);
        if (verdict != FM_TRUE_POSITIVE || !kernels->pass_hit(curve, &resampler->rows, times))
            continue;
        if (walk->even)
            kernels->sample_hit(curve, &resampler->truths, times, samples_of(walk, t));
        else
            keep_points(walk, t, times);
    }
    if (role != FM_ROLE_ABSENT)
        kernels->subtract(&resampler->rows, times);
}

/* Rows a and b with one score in one image come as a b a b when it is repeated, not as a a b b. So
 * such a run is passed one copy at a time. */
static void pass_copy_by_copy(const backward_walk *walk, fm_ranked run, fm_times left)
{
    for (;;) {
        fm_times once;
        bool any = false;
        for (size_t i = 0; i < FM_RESAMPLES_A_BLOCK; i++) {
            once.in[i] = left.in[i] > 0;
            left.in[i] -= once.in[i];
            any |= once.in[i];
        }
        if (!any)
            return;
        for (size_t i = run.count; i-- > 0;)
            pass_row(walk, run.items[i].tag, &once);
    }
}

static void walk_back(const backward_walk *walk, fm_ranked ranked)
{
    const fm_resampler *resampler = walk->resampler;
    const fm_sort_item *items = ranked.items;
    for (size_t past = ranked.count, first; past > 0; past = first) {
        const fm_sort_item last = items[past - 1];
        bool eventful = resampler->roles[last.tag] == FM_ROLE_EVENT;
        for (first = past - 1;
             first > 0 && items[first - 1].key == last.key && items[first - 1].index == last.index;)
            eventful |= resampler->roles[items[--first].tag] == FM_ROLE_EVENT;

        const fm_times *times = &resampler->times[last.index];
        if (eventful && past - first > 1) {
            pass_copy_by_copy(walk, (fm_ranked){items + first, past - first}, *times);
            continue;
        }
        for (size_t i = past; i-- > first;)
            pass_row(walk, items[i].tag, times);
    }
}

static double ap_of(const backward_walk *walk, size_t threshold, size_t resample, double *samples)
{
    const fm_resampler *resampler = walk->resampler;
    const double truths = resampler->truths.in[resample];
    if (truths == 0)
        return NAN;
    if (resampler->rule.interpolation == FM_AP_ALL_POINT)
        return resampler->curves.at[threshold].area[resample] / truths;

    const fm_kept_points *kept = &resampler->kept.at[threshold * FM_RESAMPLES_A_BLOCK + resample];
    const fm_points points = {kept->recall + kept->first, kept->precision + kept->first,
                              walk->room - kept->first};
    return fm_ap_of(points, &resampler->rule, samples);
}

static bool trace_points(backward_walk *walk, fm_ranked ranked, double ap[][FM_RESAMPLES_A_BLOCK])
{
    fm_resampler *resampler = walk->resampler;
    walk->room = 4 * walk->step_count + 1; /* A step may lie on the ends of two hits. */
    const size_t curves = resampler->thresholds * FM_RESAMPLES_A_BLOCK;
    const size_t numbers = 2 * walk->room * curves;
    if (!FM_RESERVE(resampler->kept, curves) ||
        !FM_RESERVE(resampler->numbers, numbers + resampler->rule.step_count))
        return false;

    for (size_t t = 0; t < resampler->thresholds; t++)
        start_curve(walk, t);
    walk_back(walk, ranked);
    for (size_t t = 0; t < resampler->thresholds; t++) {
        for (size_t i = 0; i < FM_RESAMPLES_A_BLOCK; i++)
            ap[t][i] = ap_of(walk, t, i, resampler->numbers.at + numbers);
    }
    return true;
}

static bool trace_samples(const backward_walk *walk, fm_ranked ranked,
                          double ap[][FM_RESAMPLES_A_BLOCK])
{
    fm_resampler *resampler = walk->resampler;
    if (!resampler->samples)
        resampler->samples =
            fm_alloc_zeroed(resampler->thresholds * walk->step_count, sizeof *resampler->samples);
    if (!resampler->samples)
        return false;

    for (size_t t = 0; t < resampler->thresholds; t++)
        resampler->curves.at[t].watched = resampler->curves.at[t].hits;
    walk_back(walk, ranked);
    for (size_t t = 0; t < resampler->thresholds; t++) {
        resampler->kernels->average(samples_of(walk, t), ap[t]);
        for (size_t i = 0; i < FM_RESAMPLES_A_BLOCK; i++)
            ap[t][i] = resampler->truths.in[i] > 0 ? ap[t][i] : NAN;
    }
    return true;
}

bool fm_resampler_run(fm_resampler *resampler, fm_ranked ranked, const fm_sums *truths,
                      double ap[][FM_RESAMPLES_A_BLOCK])
{
    double usual[FM_MOST_USUAL_STEPS];
    backward_walk walk = {.resampler = resampler, .even = is_evenly_sampled(&resampler->rule)};
    walk.step_count = steps_of(resampler, usual, &walk.steps);
    if (!FM_RESERVE(resampler->curves, resampler->thresholds))
        return false;
    memset(resampler->curves.at, 0, resampler->thresholds * sizeof *resampler->curves.at);
    resampler->rows = (fm_sums){{0}};
    resampler->truths = *truths;

    count_rows(resampler, ranked);
    return walk.even ? trace_samples(&walk, ranked, ap) : trace_points(&walk, ranked, ap);
}

void fm_resampler_release(fm_resampler *resampler)
{
    fm_free(resampler->curves.at);
    fm_free(resampler->kept.at);
    fm_free(resampler->numbers.at);
    fm_free(resampler->samples);
    *resampler = (fm_resampler){0};
}
