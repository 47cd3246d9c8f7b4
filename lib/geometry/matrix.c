/* Matrices on the CPU. The rows of all the images are cut into runs of about equal work, so threads
 * share a batch evenly whether it is one huge image or thousands of small ones. */
#include "base/memory.h"
#include "base/parallel.h"
#include "geometry/batch.h"

enum {
    RUN_PAIRS = 1 << 16,
    RUN_ROWS = 64, /* At least, within an image: each run lays out the columns anew. */
    THREAD_PAIRS = 1 << 18,
};

/* A row of `a`, and the place of its first number in the output. */
typedef struct cursor {
    size_t image, row, pair;
} cursor;

typedef struct matrix_job {
    fm_measure measure;
    fm_batch batch; /* Always with offsets. */
    const fm_matrix_loops *loops;
    char *out;
    FM_VECTOR(cursor) cuts;
} matrix_job;

static size_t columns_of(const fm_batch *batch, size_t image)
{
    return (size_t)(batch->b_offsets[image + 1] - batch->b_offsets[image]);
}

static size_t rows_left(const fm_batch *batch, cursor at)
{
    return (size_t)batch->a_offsets[at.image + 1] - at.row;
}

/* Moves on by some rows of this image, and to the next image after its last. */
static cursor advance(const fm_batch *batch, cursor at, size_t rows)
{
    const bool ends_image = rows == rows_left(batch, at);
    return (cursor){at.image + ends_image, at.row + rows,
                    at.pair + rows * columns_of(batch, at.image)};
}

static void fill_rows(const matrix_job *job, cursor at, size_t rows)
{
    const fm_batch *batch = &job->batch;
    const size_t first = (size_t)batch->b_offsets[at.image];
    const size_t end = first + columns_of(batch, at.image);
    job->loops->fill(job->measure, fm_boxes_slice(batch->type, batch->a, at.row, at.row + rows),
                     fm_boxes_slice(batch->type, batch->b, first, end),
                     batch->crowd ? batch->crowd + first : NULL,
                     job->out + at.pair * fm_real_size(batch->type));
}

static void fill_run(const matrix_job *job, cursor at, size_t end_row)
{
    while (at.row < end_row) {
        const size_t rows = fm_min(rows_left(&job->batch, at), end_row - at.row);
        if (rows > 0)
            fill_rows(job, at, rows);
        at = advance(&job->batch, at, rows);
    }
}

static fm_status fill_task(void *data, size_t task, unsigned worker, fm_error *err)
{
    (void)worker, (void)err;
    const matrix_job *job = data;
    fill_run(job, job->cuts.at[task], job->cuts.at[task + 1].row);
    return FM_OK;
}

static cursor end_of_run(const fm_batch *batch, cursor at)
{
    const size_t goal = at.pair + RUN_PAIRS;
    while (at.row < batch->a.count && at.pair < goal) {
        const size_t columns = fm_max(columns_of(batch, at.image), 1);
        const size_t wanted = fm_max(fm_pieces(goal - at.pair, columns), RUN_ROWS);
        at = advance(batch, at, fm_min(wanted, rows_left(batch, at)));
    }
    return at;
}

static bool cut_runs(matrix_job *job)
{
    cursor at = {0};
    while (FM_PUSH(job->cuts, at)) {
        if (at.row == job->batch.a.count)
            return true;
        at = end_of_run(&job->batch, at);
    }
    return false;
}

static fm_status fill_in_runs(const fm_context *context, matrix_job *job, size_t pairs,
                              fm_error *err)
{
    fm_status status = fm_allocated(cut_runs(job), err);
    if (status == FM_OK) {
        const fm_loop loop = {"comparing boxes", job->cuts.count - 1,
                              fm_parallel_workers(context, pairs, THREAD_PAIRS), fill_task, job};
        status = fm_parallel_for(context, loop, err);
    }
    fm_free(job->cuts.at);
    return status;
}

static fm_status measure_batch(const fm_context *context, fm_measure measure, const fm_batch *batch,
                               void *out, fm_error *err)
{
    size_t pairs;
    FM_TRY(fm_batch_check(context, batch, &pairs, err));
    if (pairs == 0)
        return FM_OK;
    if (!out)
        return fm_fail(err, FM_ERROR_ARGUMENT, "there is no array for the results");

    const int64_t all_of_a[] = {0, (int64_t)batch->a.count};
    const int64_t all_of_b[] = {0, (int64_t)batch->b.count};
    matrix_job job = {.measure = measure, .batch = *batch, .out = out};
    job.loops = fm_matrix_loops_for(context, batch->type);
    if (!batch->a_offsets) {
        job.batch.a_offsets = all_of_a;
        job.batch.b_offsets = all_of_b;
    }
    if (measure != FM_MEASURE_IOU)
        job.batch.crowd = NULL;

    if (pairs > RUN_PAIRS)
        return fill_in_runs(context, &job, pairs, err);
    fill_run(&job, (cursor){0}, batch->a.count);
    return FM_OK;
}

fm_status fm_iou_batch(fm_context *context, const fm_batch *batch, void *out, fm_error *err)
{
    return measure_batch(context, FM_MEASURE_IOU, batch, out, err);
}

fm_status fm_distance_batch(fm_context *context, const fm_batch *batch, void *out, fm_error *err)
{
    return measure_batch(context, FM_MEASURE_DISTANCE, batch, out, err);
}

fm_status fm_iou_matrix(fm_context *context, fm_type type, fm_box_layout layout, const void *a,
                        size_t a_count, const void *b, size_t b_count, const uint8_t *crowd,
                        void *out, fm_error *err)
{
    const fm_batch image = {
        .type = type, .a = {a, a_count, layout, 0}, .b = {b, b_count, layout, 0}, .crowd = crowd};
    return fm_iou_batch(context, &image, out, err);
}

fm_status fm_distance_matrix(fm_context *context, fm_type type, fm_box_layout layout, const void *a,
                             size_t a_count, const void *b, size_t b_count, void *out,
                             fm_error *err)
{
    const fm_batch image = {
        .type = type, .a = {a, a_count, layout, 0}, .b = {b, b_count, layout, 0}};
    return fm_distance_batch(context, &image, out, err);
}
