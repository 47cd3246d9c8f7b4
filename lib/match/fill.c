/* Matching two datasets into a table. Each image's rows have their place before matching starts,
 * so threads write them directly. Only the outcomes are numbered apart, and joined afterwards. */
#include "base/parallel.h"
#include "match/growth.h"
#include "match/matcher.h"

enum { OBJECTS_A_TASK = 4096, OBJECTS_A_THREAD = 16384 };

typedef struct fill_worker {
    fm_scene scene;
    fm_matcher matcher;
    fm_outcomes outcomes; /* The first worker uses the table's instead. */
    uint32_t *outcome_of;
} fill_worker;

/* A run of the new images. */
typedef struct fill_task {
    size_t first, past;
    unsigned worker;
} fill_task;

typedef struct fill_job {
    const fm_match_input *input;
    fm_growth growth;
    FM_VECTOR(fill_task) tasks;
    fill_worker *workers;
    unsigned worker_count;
} fill_job;

/* One side of the input, seen through the join. */
typedef struct fill_side {
    const fm_dataset *dataset;
    const uint32_t *class_of;
    bool keeps_all;
    double *counted; /* For each image, the sum of its bare counts; NULL if there are none. */
} fill_side;

static bool open_side(fill_side *side, const fm_dataset *dataset, const uint32_t *class_of)
{
    *side = (fill_side){dataset, class_of, true, NULL};
    for (size_t i = 0; i < dataset->classes.count; i++)
        side->keeps_all &= class_of[i] != FM_NONE;
    if (dataset->counts.count == 0)
        return true;

    side->counted = fm_alloc_zeroed(dataset->images.count, sizeof *side->counted);
    for (size_t i = 0; side->counted && i < dataset->counts.count; i++) {
        const fm_count *row = &dataset->counts.at[i];
        side->counted[row->image] += class_of[row->class_index] != FM_NONE ? row->count : 0;
    }
    return side->counted != NULL;
}

static uint32_t objects_in(const fill_side *side, uint32_t image)
{
    if (image == FM_NONE)
        return 0;
    const fm_grouping *grouping = &side->dataset->by_image;
    const uint32_t *class_index = side->dataset->objects.class_index;
    uint32_t count = grouping->start[image + 1] - grouping->start[image];
    for (size_t i = grouping->start[image]; !side->keeps_all && i < grouping->start[image + 1]; i++)
        count -= side->class_of[class_index[fm_grouping_at(grouping, i)]] == FM_NONE;
    return count;
}

static fm_match_image entry_of(const fill_side *truth, const fill_side *predicted, uint32_t image,
                               uint32_t predicted_image)
{
    const bool predicts_count = predicted->counted && predicted_image != FM_NONE;
    return (fm_match_image){
        .rows = objects_in(predicted, predicted_image),
        .truths = objects_in(truth, image),
        .true_count = truth->counted ? truth->counted[image] : 0,
        .predicted_count = predicts_count ? predicted->counted[predicted_image] : 0,
        .flags = truth->counted || predicted->counted ? FM_MATCHED_WITHOUT_PLACES : 0,
    };
}

static fm_status add_images(fill_job *job, fm_error *err)
{
    const fm_match_input *input = job->input;
    fill_side truth = {0};
    fill_side predicted = {0};
    fm_status status =
        fm_allocated(open_side(&truth, input->truth, input->join->truth_class) &&
                         open_side(&predicted, input->predicted, input->join->predicted_class),
                     err);
    for (uint32_t i = 0; status == FM_OK && i < input->truth->images.count; i++) {
        const fm_match_image entry =
            entry_of(&truth, &predicted, i, input->join->images[i].predicted);
        status = fm_growth_add_image(&job->growth, input->truth, i, input->anonymous, entry, err);
    }
    fm_free(truth.counted);
    fm_free(predicted.counted);
    return status == FM_OK ? fm_growth_make_room(&job->growth, input->keep_pairs, err) : status;
}

static fm_match_image *new_image(const fill_job *job, size_t i)
{
    return &job->growth.table->images.at[job->growth.images + i];
}

static bool plan_tasks(fill_job *job, size_t cost)
{
    const size_t images = job->growth.sources.count;
    for (size_t first = 0, past = 0; first < images; first = past) {
        for (size_t work = 0; past < images && work < OBJECTS_A_TASK; past++)
            work += cost * (1 + (size_t)new_image(job, past)->rows + new_image(job, past)->truths);
        if (!FM_PUSH(job->tasks, (fill_task){first, past, 0}))
            return false;
    }
    return true;
}

static bool hire_workers(const fm_context *context, fill_job *job, size_t cost)
{
    const fm_policy *policy = &job->growth.table->policy;
    const size_t work = cost * (job->growth.new_rows + job->growth.new_truths);
    const size_t wanted =
        fm_min(fm_parallel_workers(context, work, OBJECTS_A_THREAD), job->tasks.count);
    job->workers = fm_alloc_zeroed(wanted, sizeof *job->workers);
    bool ok = job->workers != NULL;
    while (ok && job->worker_count < wanted) {
        fill_worker *worker = &job->workers[job->worker_count++];
        worker->matcher = (fm_matcher){.context = context,
                                       .policy = policy,
                                       .classes = job->input->join->classes.classes.count,
                                       .conf = job->input->conf};
        ok = worker == job->workers || fm_outcomes_start(&worker->outcomes, policy);
    }
    return ok;
}

static fm_status match_images(void *data, size_t number, unsigned worker_number, fm_error *err)
{
    fill_job *job = data;
    const fm_match_input *input = job->input;
    fm_match_table *table = job->growth.table;
    fill_worker *worker = &job->workers[worker_number];
    fill_task *task = &job->tasks.at[number];
    task->worker = worker_number;

    for (size_t i = task->first; i < task->past; i++) {
        fm_match_image *image = new_image(job, i);
        fm_match_output output = {
            .outcomes = worker_number == 0 ? &table->outcomes : &worker->outcomes,
            .rows = table->rows.at + image->first_row,
            .truths = table->truths.at + image->first_truth,
            .pairs = input->keep_pairs ? table->pairs.at + image->first_row : NULL,
        };
        if (!fm_scene_gather(&worker->scene, input->truth, input->predicted, input->join,
                             job->growth.sources.at[i]))
            return fm_fail_memory(err);
        FM_TRY(fm_matcher_run(&worker->matcher, &worker->scene, &output, err));
        image->flags |= output.flags;
        for (size_t t = 0; input->keep_pairs && t < image->truths; t++)
            table->truth_objects.at[image->first_truth + t] =
                worker->scene.truths.objects.at[t].object;
    }
    return FM_OK;
}

static fm_status translate_images(void *data, size_t number, unsigned worker, fm_error *err)
{
    (void)worker, (void)err;
    const fill_job *job = data;
    const fill_task *task = &job->tasks.at[number];
    for (size_t i = task->first; i < task->past; i++)
        fm_growth_translate(&job->growth, new_image(job, i), job->workers[task->worker].outcome_of);
    return FM_OK;
}

static fm_status run(const fm_context *context, fill_job *job, fm_error *err)
{
    enum { MASK_COST = 32 }; /* A mask takes about as long as this many boxes. */
    fm_match_table *table = job->growth.table;
    const size_t cost = table->policy.match == FM_MATCH_MASK ? MASK_COST : 1;
    FM_TRY(add_images(job, err));
    FM_TRY(fm_allocated(plan_tasks(job, cost) && hire_workers(context, job, cost), err));

    fm_loop loop = {"matching", job->tasks.count, job->worker_count, match_images, job};
    FM_TRY(fm_parallel_for(context, loop, err));
    for (size_t i = 1; i < job->worker_count; i++) {
        fill_worker *worker = &job->workers[i];
        worker->outcome_of = fm_outcomes_absorb(&table->outcomes, &worker->outcomes);
        FM_TRY(fm_allocated(worker->outcome_of, err));
    }
    loop.run = translate_images;
    loop.stage = NULL;
    return fm_parallel_for(context, loop, err);
}

fm_status fm_match_table_fill(fm_context *context, fm_match_table *table,
                              const fm_match_input *input, fm_error *err)
{
    fill_job job = {.input = input};
    fm_status status = fm_growth_begin(&job.growth, table, &input->join->classes, err);
    if (status == FM_OK)
        status = run(context, &job, err);

    for (size_t i = 0; i < job.worker_count; i++) {
        fm_scene_release(&job.workers[i].scene);
        fm_matcher_release(&job.workers[i].matcher);
        fm_outcomes_release(&job.workers[i].outcomes);
        fm_free(job.workers[i].outcome_of);
    }
    fm_free(job.workers);
    fm_free(job.tasks.at);
    return fm_growth_finish(context, &job.growth, status, err);
}
