/* Rows are dealt, in the order of their images, into buckets by class and by a rough score, and the
 * buckets are sorted on their own. Both steps are stable and both run in parallel, even for one
 * class, and a bucket is small enough to be sorted inside the cache. */
#include "metric/ranking.h"

#include "base/parallel.h"

enum { ROWS_A_BUCKET = 2048, MOST_SPLITS = 512, ROWS_A_THREAD = 32768, BUCKETS_A_TASK = 4 };

typedef struct ranking_job {
    const fm_match_table *table;
    const uint32_t *image_order;
    fm_sort_item *items;

    uint64_t lowest_key;
    unsigned shift;
    size_t splits, buckets; /* Buckets for each class, and in all. */

    unsigned shares;        /* Runs of images with about as many rows. */
    size_t *first_image;    /* For each share, and the end. */
    uint32_t *next;         /* [share][bucket]: first its size, then where its next row goes. */
    fm_sort_items *scratch; /* For each worker. */
} ranking_job;

static void choose_buckets(ranking_job *job)
{
    const fm_match_table *table = job->table;
    uint64_t low = UINT64_MAX;
    uint64_t high = 0;
    for (size_t i = 0; i < table->images.count; i++) {
        const fm_match_image *image = &table->images.at[i];
        if (image->rows == 0)
            continue;
        const uint64_t first = fm_key_falling(table->rows.at[image->first_row].score);
        const uint64_t last =
            fm_key_falling(table->rows.at[image->first_row + image->rows - 1].score);
        low = first < low ? first : low;
        high = last > high ? last : high;
    }

    const size_t classes = fm_max(table->catalog.classes.count, 1);
    const size_t wanted = fm_min(table->rows.count / classes / ROWS_A_BUCKET, MOST_SPLITS);
    const uint64_t span = high > low ? high - low : 0;
    while (job->shift < 63 && span >> job->shift > wanted)
        job->shift++;
    job->lowest_key = low;
    job->splits = (size_t)(span >> job->shift) + 1;
    job->buckets = classes * job->splits;
}

static void share_images(ranking_job *job)
{
    const fm_match_table *table = job->table;
    size_t image = 0;
    size_t rows = 0;
    for (unsigned share = 0; share < job->shares; share++) {
        job->first_image[share] = image;
        const size_t enough = fm_pieces(table->rows.count, job->shares) * (share + 1);
        for (; image < table->images.count && rows < enough; image++)
            rows += table->images.at[job->image_order[image]].rows;
    }
    job->first_image[job->shares] = image;
}

/* Counts a share's rows by bucket if there are no items yet, and deals them if there are. */
static fm_status deal(void *data, size_t share, unsigned worker, fm_error *err)
{
    (void)worker, (void)err;
    const ranking_job job = *(const ranking_job *)data;
    uint32_t *next = &job.next[share * job.buckets];
    for (size_t place = job.first_image[share]; place < job.first_image[share + 1]; place++) {
        const fm_match_image image = job.table->images.at[job.image_order[place]];
        const fm_match_row *rows = job.table->rows.at + image.first_row;
        for (size_t i = 0; i < image.rows; i++) {
            const uint64_t key = fm_key_falling(rows[i].score);
            const size_t split = (size_t)((key - job.lowest_key) >> job.shift);
            const uint32_t position = next[rows[i].class_index * job.splits + split]++;
            if (job.items)
                job.items[position] = (fm_sort_item){key, (uint32_t)place, rows[i].outcome};
        }
    }
    return FM_OK;
}

static void place_buckets(ranking_job *job, size_t *class_start)
{
    uint32_t position = 0;
    for (size_t bucket = 0; bucket < job->buckets; bucket++) {
        for (size_t share = 0; share < job->shares; share++) {
            uint32_t *next = &job->next[share * job->buckets + bucket];
            const uint32_t size = *next;
            *next = position;
            position += size;
        }
        class_start[bucket / job->splits + 1] = position;
    }
}

static fm_status sort_buckets(void *data, size_t task, unsigned worker, fm_error *err)
{
    const ranking_job *job = data;
    const uint32_t *end = &job->next[(job->shares - 1) * job->buckets];
    const size_t past = fm_min((task + 1) * BUCKETS_A_TASK, job->buckets);
    for (size_t bucket = task * BUCKETS_A_TASK; bucket < past; bucket++) {
        const uint32_t first = bucket > 0 ? end[bucket - 1] : 0;
        if (!fm_sort(job->items + first, end[bucket] - first, &job->scratch[worker]))
            return fm_fail_memory(err);
    }
    return FM_OK;
}

static fm_status rank(const fm_context *context, ranking_job *job, fm_ranking *ranking,
                      fm_error *err)
{
    share_images(job);
    const fm_loop dealing = {NULL, job->shares, job->shares, deal, job};
    FM_TRY(fm_parallel_for(context, dealing, err));
    place_buckets(job, ranking->start);
    job->items = ranking->items;
    FM_TRY(fm_parallel_for(context, dealing, err));

    const size_t tasks = fm_pieces(job->buckets, BUCKETS_A_TASK);
    return fm_parallel_for(context, (fm_loop){"ranking", tasks, job->shares, sort_buckets, job},
                           err);
}

fm_status fm_ranking_make(const fm_context *context, const fm_match_table *table,
                          const uint32_t *image_order, fm_ranking *ranking, fm_error *err)
{
    ranking_job job = {.table = table, .image_order = image_order};
    choose_buckets(&job);
    job.shares = fm_parallel_workers(context, table->rows.count, ROWS_A_THREAD);
    job.first_image = fm_alloc(job.shares + 1, sizeof *job.first_image);
    job.next = fm_alloc_zeroed(job.shares * job.buckets, sizeof *job.next);
    job.scratch = fm_alloc_zeroed(job.shares, sizeof *job.scratch);
    ranking->items = fm_alloc(table->rows.count, sizeof *ranking->items);
    ranking->start = fm_alloc_zeroed(job.buckets / job.splits + 1, sizeof *ranking->start);

    const bool ok = job.first_image && job.next && job.scratch && ranking->items && ranking->start;
    const fm_status status = ok ? rank(context, &job, ranking, err) : fm_fail_memory(err);
    for (size_t i = 0; job.scratch && i < job.shares; i++)
        fm_free(job.scratch[i].at);
    fm_free(job.scratch);
    fm_free(job.next);
    fm_free(job.first_image);
    return status;
}

void fm_ranking_release(fm_ranking *ranking)
{
    fm_free(ranking->items);
    fm_free(ranking->start);
    *ranking = (fm_ranking){0};
}
