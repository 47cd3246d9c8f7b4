/* Matching plain arrays: each image of the batch becomes a scene, under a policy of one lane. A
 * large image is first split into regions, which fit the cache and can go to different threads. */
#include <fruitmetrics/match.h>

#include "base/options.h"
#include "base/parallel.h"
#include "match/array_scene.h"
#include "match/matcher.h"

enum { TASK_BOXES = 2048, THREAD_BOXES = 8192, LARGE_IMAGE_BOXES = 16384, CACHE_LINE = 64 };

static const fm_match_options DEFAULTS = {.size = sizeof DEFAULTS, .iou = 0.5, .radius_rel = 0.5};

/* One thread's work space. */
typedef struct workspace {
    fm_matcher matcher;
    fm_scene scene;
    fm_outcomes outcomes;
    FM_VECTOR(fm_match_row) rows;
    FM_VECTOR(fm_truth_row) truths;
    char gap[CACHE_LINE]; /* Keeps the next thread's fields off our last line. */
} workspace;

typedef struct array_job {
    const fm_batch *batch;
    const void *scores;
    uint32_t *taken;
    workspace *workspaces; /* One for each worker. */
    unsigned workers;
    fm_policy policy;
} array_job;

typedef struct group_loop {
    const array_job *job;
    const fm_row_groups *groups;
    size_t task_groups;
    fm_match_pair
        *pairs; /* Group by group, so that threads do not write to the same cache lines. */
} group_loop;

void fm_match_options_init(fm_match_options *options, size_t size)
{
    fm_options_init(options, size, &DEFAULTS, sizeof DEFAULTS);
}

static fm_status choose_threshold(const fm_match_options *options, fm_policy *policy, fm_error *err)
{
    if (policy->match == FM_MATCH_BOX) {
        policy->threshold[0] = options->iou;
        if (!(options->iou > 0 && options->iou <= 1))
            return fm_fail(err, FM_ERROR_ARGUMENT, "iou is %g; it must be above 0 and at most 1",
                           options->iou);
        return FM_OK;
    }
    policy->relative = options->radius == 0;
    policy->threshold[0] = policy->relative ? options->radius_rel : options->radius;
    if (!(policy->threshold[0] > 0 && isfinite(policy->threshold[0])))
        return fm_fail(err, FM_ERROR_ARGUMENT, "the radius is %g; it must be positive and finite",
                       policy->threshold[0]);
    return FM_OK;
}

static fm_status choose_policy(fm_match_kind match, const fm_match_options *given,
                               fm_policy *policy, fm_error *err)
{
    fm_match_options options = DEFAULTS;
    fm_options_adopt(&options, sizeof options, given);
    if ((unsigned)options.assignment > FM_ASSIGN_OPTIMAL)
        return fm_fail(err, FM_ERROR_ARGUMENT, "the assignment is unknown");

    policy->match = match;
    policy->assignment = options.assignment;
    policy->later_wins = match == FM_MATCH_BOX;
    policy->ignored_flags = FM_OBJECT_CROWD;
    policy->thresholds = policy->ranges = 1;
    policy->range[0] = (fm_interval){0, INFINITY};
    FM_TRY(choose_threshold(&options, policy, err));
    fm_policy_finish(policy);
    return FM_OK;
}

static fm_status check_input(const fm_context *context, const array_job *job, fm_error *err)
{
    const fm_batch *batch = job->batch;
    size_t pairs;
    if (batch->a.count >= FM_NONE || batch->b.count >= FM_NONE)
        return fm_fail(err, FM_ERROR_LIMIT, "there are more boxes than 32 bits can number");
    if (batch->a.count > 0 && !job->taken)
        return fm_fail(err, FM_ERROR_ARGUMENT, "there is no array for the results");
    FM_TRY(fm_batch_check(context, batch, job->taken, &pairs, err));

    for (size_t i = 0; job->scores && i < batch->a.count; i++) {
        if (!isfinite(fm_real_at(batch->type, job->scores, i)))
            return fm_fail(err, FM_ERROR_INPUT, "scores[%zu] is not finite; remove its row", i);
    }
    return FM_OK;
}

static fm_status match_group(const group_loop *loop, size_t group, workspace *at, fm_error *err)
{
    const fm_rows detections = fm_group_detections(loop->groups, group);
    const fm_rows truths = fm_group_truths(loop->groups, group);
    if (!fm_scene_of_arrays(&at->scene, loop->job->batch, loop->job->scores, detections, truths) ||
        !FM_RESERVE(at->rows, detections.count) || !FM_RESERVE(at->truths, truths.count))
        return fm_fail_memory(err);

    fm_match_output output = {&at->outcomes, at->rows.at, at->truths.at,
                              loop->pairs + detections.first, 0};
    return fm_matcher_run(&at->matcher, &at->scene, &output, err);
}

static bool needs_splitting(const fm_row_groups *groups, size_t group)
{
    const size_t detections = fm_batch_rows(&groups->shape, group);
    const size_t truths = fm_batch_columns(&groups->shape, group);
    return !groups->a_list && detections > 0 && truths > 0 &&
           detections + truths >= LARGE_IMAGE_BOXES;
}

static fm_status match_task(void *data, size_t task, unsigned worker, fm_error *err)
{
    const group_loop *loop = data;
    const fm_row_groups *groups = loop->groups;
    const size_t end = fm_min((task + 1) * loop->task_groups, fm_batch_images(&groups->shape));
    for (size_t group = task * loop->task_groups; group < end; group++) {
        if (!needs_splitting(groups, group))
            FM_TRY(match_group(loop, group, &loop->job->workspaces[worker], err));
    }
    return FM_OK;
}

static void write_results(const group_loop *loop)
{
    for (size_t group = 0; group < fm_batch_images(&loop->groups->shape); group++) {
        if (needs_splitting(loop->groups, group))
            continue;
        const fm_rows rows = fm_group_detections(loop->groups, group);
        for (size_t i = rows.first; i < rows.first + rows.count; i++)
            loop->job->taken[loop->pairs[i].detection] = loop->pairs[i].truth;
    }
}

static fm_status match_groups(const fm_context *context, const array_job *job,
                              const fm_row_groups *groups, fm_error *err)
{
    const size_t count = fm_batch_images(&groups->shape);
    const size_t boxes = groups->shape.a.count + groups->shape.b.count;
    group_loop shared = {job, groups, fm_pieces(count, fm_pieces(boxes, TASK_BOXES)),
                         fm_alloc(groups->shape.a.count, sizeof *shared.pairs)};
    FM_TRY(fm_allocated(shared.pairs, err));

    const fm_loop loop = {"matching", fm_pieces(count, shared.task_groups), job->workers,
                          match_task, &shared};
    const fm_status status = fm_parallel_for(context, loop, err);
    if (status == FM_OK)
        write_results(&shared);
    fm_free(shared.pairs);
    return status;
}

static fm_status match_images(const fm_context *context, const array_job *job, fm_error *err)
{
    const fm_row_groups images = {.shape = *job->batch};
    fm_status status = match_groups(context, job, &images, err);
    for (size_t image = 0; status == FM_OK && image < fm_batch_images(job->batch); image++) {
        if (!needs_splitting(&images, image))
            continue;
        fm_row_groups regions;
        FM_TRY(fm_image_split(context, &job->policy, job->batch, image, &regions, err));
        status = match_groups(context, job, &regions, err);
        fm_free(regions.memory);
    }
    return status;
}

static bool start_workspace(const fm_context *context, const array_job *job, workspace *at)
{
    at->matcher = (fm_matcher){
        .context = context, .policy = &job->policy, .classes = 1, .pairs_only = !job->batch->crowd};
    return fm_outcomes_start(&at->outcomes, &job->policy);
}

static void release_workspace(workspace *at)
{
    fm_matcher_release(&at->matcher);
    fm_scene_release(&at->scene);
    fm_outcomes_release(&at->outcomes);
    fm_free(at->rows.at);
    fm_free(at->truths.at);
}

static fm_status run_job(const fm_context *context, array_job *job, fm_error *err)
{
    const size_t boxes = job->batch->a.count + job->batch->b.count;
    job->workers = fm_parallel_workers(context, boxes, THREAD_BOXES);
    job->workspaces = fm_alloc_zeroed(job->workers, sizeof *job->workspaces);
    FM_TRY(fm_allocated(job->workspaces, err));
    bool ready = true;
    for (unsigned i = 0; ready && i < job->workers; i++)
        ready = start_workspace(context, job, &job->workspaces[i]);

    const fm_status status = ready ? match_images(context, job, err) : fm_fail_memory(err);
    for (unsigned i = 0; i < job->workers; i++)
        release_workspace(&job->workspaces[i]);
    fm_free(job->workspaces);
    return status;
}

static fm_status match_arrays(const fm_context *context, fm_match_kind match, const fm_batch *batch,
                              const void *scores, const fm_match_options *options, uint32_t *taken,
                              fm_error *err)
{
    array_job job = {.batch = batch, .scores = scores, .taken = taken};
    FM_TRY(choose_policy(match, options, &job.policy, err));
    FM_TRY(check_input(context, &job, err));
    return batch->a.count > 0 ? run_job(context, &job, err) : FM_OK;
}

fm_status fm_match_boxes(fm_context *context, const fm_batch *batch, const void *scores,
                         const fm_match_options *options, uint32_t *taken, fm_error *err)
{
    return match_arrays(context, FM_MATCH_BOX, batch, scores, options, taken, err);
}

fm_status fm_match_centers(fm_context *context, const fm_batch *batch, const void *scores,
                           const fm_match_options *options, uint32_t *taken, fm_error *err)
{
    return match_arrays(context, FM_MATCH_CENTER, batch, scores, options, taken, err);
}
