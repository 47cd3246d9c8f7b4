#include "base/parallel.h"

#include <pthread.h>
#include <stdatomic.h>

#include "base/memory.h"

typedef struct loop_team {
    const fm_context *context;
    fm_loop loop;
    atomic_size_t next_task;

    pthread_mutex_t failure_lock;
    size_t failed_task;
    fm_status status;
    fm_error *err;
} loop_team;

typedef struct worker {
    loop_team *team;
    unsigned number;
    pthread_t thread;
} worker;

unsigned fm_parallel_workers(const fm_context *context, size_t work, size_t grain)
{
    const size_t deserved = work / grain;
    return deserved < 2 ? 1 : (unsigned)fm_min(deserved, fm_context_threads(context));
}

static void record_failure(loop_team *team, size_t task, fm_status status, const fm_error *err)
{
    atomic_store(&team->next_task, team->loop.tasks);
    pthread_mutex_lock(&team->failure_lock);
    if (team->status == FM_OK || task < team->failed_task) {
        team->failed_task = task;
        team->status = status;
        if (team->err)
            *team->err = *err;
    }
    pthread_mutex_unlock(&team->failure_lock);
}

static void *run_tasks(void *data)
{
    const worker *self = data;
    loop_team *team = self->team;
    const fm_loop loop = team->loop;
    const bool reports = self->number == 0 && loop.stage;

    fm_error err;
    size_t task;
    while ((task = atomic_fetch_add(&team->next_task, 1)) < loop.tasks) {
        const double done = (double)task / (double)loop.tasks;
        fm_status status = loop.run(loop.data, task, self->number, &err);
        if (status == FM_OK && reports)
            status = fm_context_progress(team->context, loop.stage, done, &err);
        if (status != FM_OK)
            record_failure(team, task, status, &err);
    }
    return NULL;
}

fm_status fm_parallel_for(const fm_context *context, fm_loop loop, fm_error *err)
{
    loop_team team = {
        .context = context, .loop = loop, .failure_lock = PTHREAD_MUTEX_INITIALIZER, .err = err};

    /* Threads that cannot be had are done without. */
    const size_t wanted = fm_min(fm_min(loop.workers, loop.tasks), FM_MOST_THREADS);
    worker others[FM_MOST_THREADS - 1];
    unsigned started = 0;
    while (started + 1 < wanted) {
        others[started] = (worker){.team = &team, .number = started + 1};
        if (pthread_create(&others[started].thread, NULL, run_tasks, &others[started]) != 0)
            break;
        started++;
    }

    run_tasks(&(worker){.team = &team});
    for (unsigned i = 0; i < started; i++)
        pthread_join(others[i].thread, NULL);
    return team.status;
}
