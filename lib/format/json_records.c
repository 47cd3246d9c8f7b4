/* The rest of the file is cut into chunks. A thread guesses where its chunk's first record starts,
 * and reads from there into a small part of its own. The chunks then take turns: a part is drained
 * into the dataset if the chunk before it ended exactly at the guess. Otherwise, and after any
 * failure, the chunk is read again by the main reader, which knows its place. */
#include "format/json_records.h"

#include <pthread.h>
#include <stdatomic.h>

#include "base/parallel.h"
#include "dataset/part.h"

enum {
    /* A little under whole windows, so that the last of them holds the end of the last record. */
    CHUNK_BYTES = 8 * FM_JSON_WINDOW - 4096,
    MOST_WORKERS = 8 /* Beyond this they only wait for their turns. */
};

typedef struct worker {
    fm_json json;
    fm_part part;
} worker;

/* A run of records that has been read. */
typedef struct run {
    uint64_t start, end; /* Of the first record, and of what follows the run. */
    size_t count;
    bool last;
} run;

typedef struct reading {
    const fm_json_records *records;
    fm_json *json;
    fm_dataset *dataset;
    worker *workers; /* NULL on one thread. */
    uint64_t origin; /* Where the first chunk starts. */
    size_t depth;

    pthread_mutex_t lock;
    pthread_cond_t turn_changed;
    size_t turn;
    atomic_bool ended;
} reading;

unsigned fm_json_record_workers(const fm_input *input)
{
    const size_t chunks = input->alone ? (size_t)(input->source->size / CHUNK_BYTES) : 0;
    return (unsigned)fm_min(fm_parallel_workers(input->context, chunks, 2), MOST_WORKERS);
}

/* Reads the records that fit the pattern, and returns how many. */
static size_t read_alike(const fm_json_records *records, fm_json *json, fm_json_rows *rows,
                         fm_dataset *dataset, void *state, uint64_t stop)
{
    size_t total = 0;
    do {
        fm_json_match_pattern(json, stop, rows);
        if (rows->count > 0)
            records->take(json, rows, dataset, state);
        total += rows->count;
    } while (rows->count == FM_PATTERN_ROWS);
    return total;
}

/* After 2, 4, 8, ... records in a row that did not fit, so that unlike records cost little more. */
static bool is_time_to_learn(size_t misfits)
{
    return misfits >= 2 && (misfits & (misfits - 1)) == 0;
}

/* Reads from the record that comes next through the first one that closes at or after `stop`. */
static run read_run(const fm_json_records *records, fm_json *json, fm_dataset *dataset, void *state,
                    uint64_t stop)
{
    fm_json_rows rows;
    rows.pattern.count = 0;
    const size_t records_before = json->record;
    run read = {.start = fm_json_tell(json)};
    uint64_t previous_end = 0;
    size_t misfits = 0;
    do {
        json->record++;
        records->read(json, dataset, state);
        if (is_time_to_learn(++misfits))
            fm_json_learn_pattern(json, previous_end, records->fields, &rows);
        if (read_alike(records, json, &rows, dataset, state, stop) > 0)
            misfits = 0;
        previous_end = fm_json_tell(json);
        read.last = !fm_json_next_item(json);
    } while (!read.last && previous_end <= stop);
    read.end = fm_json_tell(json);
    read.count = json->record - records_before;
    return read;
}

static bool pass(fm_json *json, char token)
{
    const bool found = fm_json_peek(json) == token;
    json->at += found;
    return found;
}

/* Goes to the brace that ends the first `}, {` before `stop`. */
static bool guess_start(fm_json *json, uint64_t stop)
{
    while (fm_json_tell(json) < stop && (json->at < json->end || fm_json_refill(json))) {
        const char *brace = memchr(json->at, '}', (size_t)(json->end - json->at));
        json->at = brace ? brace + 1 : json->end;
        if (brace && pass(json, ',') && fm_json_peek(json) == '{')
            return true;
    }
    return false;
}

/* A run of no records if that fails. */
static run read_on_a_guess(const reading *job, worker *self, void *state, uint64_t stop)
{
    fm_json *json = &self->json;
    fm_json_seek(json, stop - CHUNK_BYTES);
    /* A guess inside a string could otherwise read on to the end of the file. */
    json->limit = json->limit > stop + CHUNK_BYTES ? stop + CHUNK_BYTES : json->limit;
    if (!guess_start(json, stop))
        return (run){0};
    const run read = read_run(job->records, json, &self->part.rows, state, stop);
    return json->status == FM_OK ? read : (run){0};
}

/* Returns whether the list has ended. */
static bool read_directly(reading *job, void *state, uint64_t stop)
{
    fm_json *json = job->json;
    if (fm_json_tell(json) >= stop)
        return false;
    const bool last = read_run(job->records, json, job->dataset, state, stop).last;
    return !fm_json_allocated(json, job->records->settle(state, true)) || last;
}

static bool keep(reading *job, worker *self, void *state, run guessed)
{
    fm_json *json = job->json;
    json->record += guessed.count;
    json->depth -= guessed.last;
    fm_json_seek(json, guessed.end);
    fm_json_adopt(json, fm_part_drain(&self->part, job->dataset, json->err));
    fm_json_allocated(json, job->records->settle(state, true));
    return guessed.last || json->status != FM_OK;
}

static bool take_turn(reading *job, worker *self, void *state, run guessed, uint64_t stop)
{
    if (guessed.count > 0 && guessed.start == fm_json_tell(job->json))
        return keep(job, self, state, guessed);
    fm_part_release(&self->part);
    job->records->settle(state, false);
    return read_directly(job, state, stop);
}

static void read_beside_others(reading *job, size_t chunk, worker *self, void *state, uint64_t stop)
{
    fm_json_start(&self->json, job->json->context, job->json->source, NULL);
    self->json.depth = job->depth;
    const run guessed = read_on_a_guess(job, self, state, stop);

    pthread_mutex_lock(&job->lock);
    while (job->turn != chunk && !job->ended)
        pthread_cond_wait(&job->turn_changed, &job->lock);
    if (job->ended)
        job->records->settle(state, false);
    else
        job->ended = take_turn(job, self, state, guessed, stop);
    job->turn++;
    pthread_cond_broadcast(&job->turn_changed);
    pthread_mutex_unlock(&job->lock);
}

static fm_status read_chunk(void *data, size_t chunk, unsigned number, fm_error *err)
{
    (void)err; /* Failures are the main reader's. */
    reading *job = data;
    void *state = (char *)job->records->states + number * job->records->state_size;
    const uint64_t stop = job->origin + (chunk + 1) * (uint64_t)CHUNK_BYTES;
    if (job->ended)
        return FM_OK;
    if (job->workers)
        read_beside_others(job, chunk, &job->workers[number], state, stop);
    else
        job->ended = read_directly(job, state, stop);
    return FM_OK;
}

/* Growing the columns by steps would split their huge pages. Room that is never written costs no
 * memory, and if it cannot be had they grow after all. */
static void expect_as_many_again(fm_objects *objects, uint64_t bytes_read, uint64_t bytes_left)
{
    const double margin = 1.25;
    const double more = margin * (double)objects->count * (double)bytes_left / (double)bytes_read;
    if (more < FM_NONE)
        fm_objects_reserve(objects, objects->count + (size_t)more, 0);
}

static void read_chunks(reading *job, const fm_input *input)
{
    fm_json *json = job->json;
    const unsigned workers = fm_json_record_workers(input);
    job->workers = workers > 1 ? fm_alloc_zeroed(workers, sizeof *job->workers) : NULL;
    if (!fm_json_allocated(json, workers == 1 || job->workers))
        return;

    const size_t chunks = (size_t)((json->limit - job->origin) / CHUNK_BYTES) + 1;
    const fm_loop loop = {input->alone ? "reading" : NULL, chunks, workers, read_chunk, job};
    fm_error cancelled;
    if (fm_parallel_for(input->context, loop, &cancelled) != FM_OK && json->status == FM_OK)
        fm_json_adopt(json, fm_fail(json->err, cancelled.status, "%s", cancelled.message));

    for (unsigned i = 0; job->workers && i < workers; i++) {
        fm_json_release(&job->workers[i].json);
        fm_part_release(&job->workers[i].part);
    }
    fm_free(job->workers);
}

void fm_json_read_records(const fm_input *input, fm_json *json, fm_dataset *dataset,
                          const fm_json_records *records)
{
    fm_json_enter_array(json);
    if (!fm_json_next_item(json))
        return;
    json->record_noun = records->noun;
    json->record = 0;

    const uint64_t start = fm_json_tell(json);
    reading job = {.records = records,
                   .json = json,
                   .dataset = dataset,
                   .origin = start + FM_JSON_WINDOW,
                   .depth = json->depth,
                   .lock = PTHREAD_MUTEX_INITIALIZER,
                   .turn_changed = PTHREAD_COND_INITIALIZER};
    if (!read_directly(&job, records->states, job.origin)) {
        expect_as_many_again(&dataset->objects, FM_JSON_WINDOW, json->limit - job.origin);
        read_chunks(&job, input);
    }
    json->record_noun = NULL;
}
