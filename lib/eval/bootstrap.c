/* Each resample has a random stream of its own, and a task does one block of them, so the draws do
 * not depend on the threads. */
#include "eval/bootstrap.h"

#include "base/parallel.h"
#include "eval/result.h"
#include "metric/resample.h"
#include "stats/moments.h"

enum { BLOCK = FM_RESAMPLES_A_BLOCK, ROWS_A_THREAD = 16384 };

typedef double block_of_aps[BLOCK];

typedef struct bootstrap_worker {
    fm_resampler resampler;
    uint32_t *cluster_times;
    fm_times *times; /* For each image. */
    double *counts;  /* The true and the predicted count of each drawn image. */
    size_t counts_capacity;
    fm_sums *truths;          /* For each class. */
    block_of_aps *ap, *total; /* For each threshold: of one class, and of all so far. */
} bootstrap_worker;

typedef struct bootstrap_job {
    const fm_result *result;
    const fm_compare_options *options;
    double *draws;
    bootstrap_worker *workers;
} bootstrap_job;

void fm_resample_clusters(uint64_t seed, size_t resample, size_t clusters, uint32_t *times)
{
    fm_random random = fm_random_start(seed, resample);
    for (size_t i = 0; i < clusters; i++)
        times[i] = 0;
    for (size_t i = 0; i < clusters; i++)
        times[fm_random_below(&random, (uint32_t)clusters)]++;
}

static void set_point_figures(fm_tallies tallies, fm_count_errors errors, double *figures,
                              size_t stride)
{
    figures[FM_METRIC_PRECISION * stride] = tallies.precision;
    figures[FM_METRIC_RECALL * stride] = tallies.recall;
    figures[FM_METRIC_F1 * stride] = tallies.f1;
    figures[FM_METRIC_MAE * stride] = errors.mae;
    figures[FM_METRIC_RMSE * stride] = errors.rmse;
    figures[FM_METRIC_BIAS * stride] = errors.bias;
}

void fm_bootstrap_figures(const fm_result *result, double figures[FM_METRIC_COUNT])
{
    figures[FM_METRIC_AP] = result->summary.ap;
    figures[FM_METRIC_AP50] = result->summary.ap50;
    figures[FM_METRIC_AP75] = result->summary.ap75;
    set_point_figures(result->summary.pooled, result->summary.count, figures, 1);
}

/* Draws one resample into its place of the block, with its figures at the operating point. */
static bool draw_images(const bootstrap_job *job, bootstrap_worker *worker, size_t resample)
{
    const fm_result *result = job->result;
    fm_resample_clusters(job->options->seed, resample, result->summary.clusters,
                         worker->cluster_times);
    size_t drawn = 0;
    for (size_t i = 0; i < result->summary.images; i++) {
        const uint32_t times = worker->cluster_times[result->images[i].cluster];
        worker->times[i].in[resample % BLOCK] = (uint8_t)times; /* 256 has odds below 1e-500. */
        drawn += times;
    }
    if (2 * drawn >= worker->counts_capacity &&
        !fm_grow(&worker->counts, &worker->counts_capacity, 2 * drawn + 1, sizeof *worker->counts))
        return false;

    fm_verdict_counts sums = {0};
    double *next = worker->counts;
    for (size_t i = 0; i < result->summary.images; i++) {
        const fm_verdict_counts counts = result->operating.by_image[result->image_order[i]];
        const size_t times = worker->cluster_times[result->images[i].cluster];
        sums.truths += times * counts.truths;
        sums.tp += times * counts.tp;
        sums.fp += times * counts.fp;
        for (size_t copy = 0; copy < times; copy++, next++) {
            next[0] = result->images[i].objects;
            next[drawn] = result->images[i].counted;
        }
    }
    set_point_figures(result->method.located ? fm_tallies_of(sums) : FM_NO_TALLIES,
                      fm_count_errors_of(worker->counts, worker->counts + drawn, drawn),
                      &job->draws[resample], job->options->resamples);
    return true;
}

static void count_truths(const fm_result *result, bootstrap_worker *worker)
{
    const fm_match_table *table = result->table;
    memset(worker->truths, 0, table->catalog.classes.count * sizeof *worker->truths);
    for (size_t place = 0; place < table->images.count; place++) {
        const fm_match_image image = table->images.at[result->image_order[place]];
        for (size_t i = 0; i < image.truths; i++) {
            const fm_truth_row truth = table->truths.at[image.first_truth + i];
            if (fm_truth_counts_in(&table->policy, truth, 0))
                worker->resampler.kernels->add(&worker->truths[truth.class_index],
                                               &worker->times[place]);
        }
    }
}

/* Leaves in `total` the mean AP over the classes that have truths. */
static bool average_classes(const fm_result *result, bootstrap_worker *worker)
{
    const size_t thresholds = result->method.threshold_count;
    double classes[BLOCK] = {0};
    memset(worker->total, 0, thresholds * sizeof *worker->total);
    count_truths(result, worker);
    for (size_t c = 0; c < result->table->catalog.classes.count; c++) {
        const uint32_t index = result->class_order[c];
        if (result->classes[c].objects == 0)
            continue;
        if (!fm_resampler_run(&worker->resampler, fm_ranking_of(&result->ranking, index),
                              &worker->truths[index], worker->ap))
            return false;
        for (size_t i = 0; i < BLOCK; i++) {
            const bool defined = worker->truths[index].in[i] > 0;
            classes[i] += defined;
            for (size_t t = 0; defined && t < thresholds; t++)
                worker->total[t][i] += worker->ap[t][i];
        }
    }
    for (size_t t = 0; t < thresholds; t++) {
        for (size_t i = 0; i < BLOCK; i++)
            worker->total[t][i] = fm_quotient(worker->total[t][i], classes[i]);
    }
    return true;
}

static void set_ap_figures(const bootstrap_job *job, const bootstrap_worker *worker,
                           size_t resample)
{
    const fm_result *result = job->result;
    double aps[FM_POLICY_THRESHOLDS];
    for (size_t t = 0; t < result->method.threshold_count; t++)
        aps[t] = result->method.ranked ? worker->total[t][resample % BLOCK] : NAN;

    const fm_ap_figures figures = fm_result_ap_figures(result, aps);
    const size_t stride = job->options->resamples;
    job->draws[FM_METRIC_AP * stride + resample] = figures.ap;
    job->draws[FM_METRIC_AP50 * stride + resample] = figures.ap50;
    job->draws[FM_METRIC_AP75 * stride + resample] = figures.ap75;
}

static fm_status draw_block(void *data, size_t block, unsigned worker_number, fm_error *err)
{
    const bootstrap_job *job = data;
    bootstrap_worker *worker = &job->workers[worker_number];
    const size_t past = fm_min((block + 1) * BLOCK, job->options->resamples);
    for (size_t resample = block * BLOCK; resample < past; resample++)
        FM_TRY(fm_allocated(draw_images(job, worker, resample), err));
    if (job->result->method.ranked)
        FM_TRY(fm_allocated(average_classes(job->result, worker), err));
    for (size_t resample = block * BLOCK; resample < past; resample++)
        set_ap_figures(job, worker, resample);
    return FM_OK;
}

static bool equip(const fm_context *context, const fm_result *result, bootstrap_worker *worker)
{
    const fm_match_table *table = result->table;
    const size_t thresholds = table->policy.thresholds;
    worker->cluster_times = fm_alloc(result->summary.clusters, sizeof *worker->cluster_times);
    worker->times = fm_alloc_zeroed(table->images.count, sizeof *worker->times);
    worker->truths = fm_alloc(table->catalog.classes.count, sizeof *worker->truths);
    worker->ap = fm_alloc(thresholds, sizeof *worker->ap);
    worker->total = fm_alloc(thresholds, sizeof *worker->total);

    const fm_cpu_level level = fm_context_cpu_level(context);
    const fm_slice *slice = fm_precision_slice(&result->measured, 0, table->policy.caps - 1);
    worker->resampler = (fm_resampler){
        .kernels = FM_KERNEL_PICK(resample, level),
        .table = table,
        .roles = slice ? slice->roles : NULL,
        .times = worker->times,
        .rule = result->measured.rule,
        .thresholds = thresholds,
    };
    return worker->cluster_times && worker->times && worker->truths && worker->ap && worker->total;
}

static void dismiss(bootstrap_worker *worker)
{
    fm_resampler_release(&worker->resampler);
    void *const arrays[] = {worker->cluster_times, worker->times, worker->counts,
                            worker->truths,        worker->ap,    worker->total};
    for (size_t i = 0; i < FM_LENGTH(arrays); i++)
        fm_free(arrays[i]);
}

fm_status fm_bootstrap_draw(const fm_context *context, const fm_result *result,
                            const fm_compare_options *options, double *draws, fm_error *err)
{
    const fm_match_table *table = result->table;
    const size_t rows = table->rows.count + table->truths.count;
    if (rows > FM_MOST_RESAMPLED_ROWS)
        return fm_fail(err, FM_ERROR_LIMIT,
                       "%zu detections and truths are more than can be resampled; raise the "
                       "model's score threshold",
                       rows);

    const size_t blocks = fm_pieces(options->resamples, BLOCK);
    const size_t work = blocks * (rows + BLOCK * table->images.count);
    const unsigned workers =
        (unsigned)fm_min(fm_parallel_workers(context, work, ROWS_A_THREAD), blocks);
    bootstrap_job job = {result, options, draws, fm_alloc_zeroed(workers, sizeof *job.workers)};
    bool ok = job.workers != NULL;
    for (size_t i = 0; ok && i < workers; i++)
        ok = equip(context, result, &job.workers[i]);

    const fm_loop loop = {"resampling", blocks, workers, draw_block, &job};
    const fm_status status = ok ? fm_parallel_for(context, loop, err) : fm_fail_memory(err);
    for (size_t i = 0; job.workers && i < workers; i++)
        dismiss(&job.workers[i]);
    fm_free(job.workers);
    return status;
}
