/* The rest of the file is cut into chunks. A thread guesses where its chunk's first record starts,
 * and reads from there into a small part, in one of a ring of slots. The slots are then emptied in
 * order: a part is drained into the dataset if the chunk before it ended exactly at the guess.
 * Otherwise, and after any failure, the chunk is read again by the main reader, which knows its
 * place. */
#include "format/json_records.h"

#include <pthread.h>

#include "base/parallel.h"
#include "dataset/part.h"
#include "format/forecast.h"

enum {
    /* A little under whole windows, so that the last of them holds the end of the last record. */
    CHUNK_BYTES = 8 * FM_JSON_WINDOW - 4096,
    MOST_WORKERS = 8, /* More would only wait for slots to be emptied. */
    SLOTS_A_WORKER = 2
};

/* A run of records that has been read. */
typedef struct run {
    uint64_t start, end; /* Of the first record, and of what follows the run. */
    size_t count;
    bool last;
} run;

typedef struct slot {
    fm_part part;
    run guessed;
    bool ready;
} slot;

typedef struct reading {
    const fm_json_records *records;
    fm_json *json;
    fm_dataset *dataset;
    uint64_t origin; /* Where the first chunk starts. */
    size_t depth;

    fm_json *readers; /* One for each worker; NULL on one thread. */
    slot *slots;
    size_t slot_count;

    pthread_mutex_t lock;
    pthread_cond_t slot_emptied;
    size_t next;   /* The chunk whose turn it is. */
    bool emptying; /* A thread is at it, and has the main reader and the dataset to itself. */
    bool ended;
} reading;

static unsigned count_workers(const fm_input *input)
{
    const size_t chunks = input->alone ? (size_t)(input->source->size / CHUNK_BYTES) : 0;
    return (unsigned)fm_min(fm_parallel_workers(input->context, chunks, 2), MOST_WORKERS);
}

unsigned fm_json_record_states(const fm_input *input)
{
    const unsigned workers = count_workers(input);
    return workers > 1 ? workers * SLOTS_A_WORKER : 1;
}

/* ---- Runs of records */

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

/* ---- Chunks */

static uint64_t end_of(const reading *job, size_t chunk)
{
    return job->origin + (chunk + 1) * (uint64_t)CHUNK_BYTES;
}

static void *state_of(const reading *job, size_t chunk)
{
    return (char *)job->records->states + chunk % job->slot_count * job->records->state_size;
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
static run read_on_a_guess(const reading *job, fm_json *json, size_t chunk, fm_dataset *rows)
{
    const uint64_t stop = end_of(job, chunk);
    fm_json_start(json, job->json->context, job->json->source, NULL);
    json->depth = job->depth;
    fm_json_seek(json, stop - CHUNK_BYTES);
    /* A guess inside a string could otherwise read on to the end of the file. */
    json->limit = json->limit > stop + CHUNK_BYTES ? stop + CHUNK_BYTES : json->limit;
    if (!guess_start(json, stop))
        return (run){0};
    const run read = read_run(job->records, json, rows, state_of(job, chunk), stop);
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

/* Likewise. */
static bool empty_slot(reading *job, size_t chunk)
{
    fm_json *json = job->json;
    slot *full = &job->slots[chunk % job->slot_count];
    void *state = state_of(job, chunk);
    if (full->guessed.count == 0 || full->guessed.start != fm_json_tell(json)) {
        fm_part_release(&full->part);
        job->records->settle(state, false);
        return read_directly(job, state, end_of(job, chunk));
    }
    json->record += full->guessed.count;
    json->depth -= full->guessed.last;
    fm_json_seek(json, full->guessed.end);
    fm_json_adopt(json, fm_part_drain(&full->part, job->dataset, json->err));
    fm_json_allocated(json, job->records->settle(state, true));
    return full->guessed.last || json->status != FM_OK;
}

/* False if the list has ended. */
static bool wait_for_slot(reading *job, size_t chunk)
{
    pthread_mutex_lock(&job->lock);
    while (chunk >= job->next + job->slot_count && !job->ended)
        pthread_cond_wait(&job->slot_emptied, &job->lock);
    const bool ended = job->ended;
    pthread_mutex_unlock(&job->lock);
    return !ended;
}

/* Empties every slot whose turn has come, unless another thread is doing that. */
static void hand_in(reading *job, slot *filled)
{
    pthread_mutex_lock(&job->lock);
    filled->ready = true;
    while (!job->emptying && !job->ended && job->slots[job->next % job->slot_count].ready) {
        job->emptying = true;
        pthread_mutex_unlock(&job->lock);
        const bool ended = empty_slot(job, job->next);
        pthread_mutex_lock(&job->lock);
        job->ended = ended;
        job->emptying = false;
        job->slots[job->next++ % job->slot_count].ready = false;
        pthread_cond_broadcast(&job->slot_emptied);
    }
    pthread_mutex_unlock(&job->lock);
}

static fm_status read_chunk(void *data, size_t chunk, unsigned worker, fm_error *err)
{
    (void)err; /* Failures are the main reader's. */
    reading *job = data;
    if (!job->readers) {
        job->ended = job->ended || read_directly(job, job->records->states, end_of(job, chunk));
    } else if (wait_for_slot(job, chunk)) {
        slot *mine = &job->slots[chunk % job->slot_count];
        mine->guessed = read_on_a_guess(job, &job->readers[worker], chunk, &mine->part.rows);
        hand_in(job, mine);
    }
    return FM_OK;
}

/* ---- The list */

static void read_chunks(reading *job, const fm_input *input, unsigned workers)
{
    fm_json *json = job->json;
    const size_t chunks = (size_t)((json->limit - job->origin) / CHUNK_BYTES) + 1;
    const fm_loop loop = {input->alone ? "reading" : NULL, chunks, workers, read_chunk, job};
    fm_error cancelled;
    if (fm_parallel_for(input->context, loop, &cancelled) != FM_OK && json->status == FM_OK)
        fm_json_adopt(json, fm_fail(json->err, cancelled.status, "%s", cancelled.message));
}

static void read_chunks_together(reading *job, const fm_input *input, unsigned workers)
{
    job->slot_count = (size_t)workers * SLOTS_A_WORKER;
    job->slots = fm_alloc_zeroed(job->slot_count, sizeof *job->slots);
    job->readers = fm_alloc_zeroed(workers, sizeof *job->readers);
    if (fm_json_allocated(job->json, job->slots && job->readers))
        read_chunks(job, input, workers);

    for (size_t i = 0; job->slots && i < job->slot_count; i++) {
        fm_part_release(&job->slots[i].part);
        job->records->settle(state_of(job, i), false);
    }
    for (unsigned i = 0; job->readers && i < workers; i++)
        fm_json_release(&job->readers[i]);
    fm_free(job->slots);
    fm_free(job->readers);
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
                   .slot_emptied = PTHREAD_COND_INITIALIZER};
    if (!read_directly(&job, records->states, job.origin)) {
        fm_objects_expect(&dataset->objects, FM_JSON_WINDOW, json->limit - job.origin);
        const unsigned workers = count_workers(input);
        if (workers > 1)
            read_chunks_together(&job, input, workers);
        else
            read_chunks(&job, input, 1);
    }
    json->record_noun = NULL;
}
