/* Parallel loops. Threads start and end inside the call: a standing pool would hang the child of a
 * fork(), which is how PyTorch starts its data loaders. */
#ifndef FM_BASE_PARALLEL_H
#define FM_BASE_PARALLEL_H

#include "base/context.h"

/* `worker` is below the loop's `workers`, and no two running tasks share one: index scratch by it.
 */
typedef fm_status fm_task_fn(void *data, size_t task, unsigned worker, fm_error *err);

typedef struct fm_loop {
    const char *stage; /* Shown as progress: "matching". NULL inside another loop's task. */
    size_t tasks;
    unsigned workers; /* From fm_parallel_workers(). */
    fm_task_fn *run;
    void *data;
} fm_loop;

/* How many threads `work` units deserve, if `grain` of them (0.2 ms or more) repay starting one. */
unsigned fm_parallel_workers(const fm_context *context, size_t work, size_t grain);

/* Starts the tasks in order. After a failure no more start, and the error is that of the lowest
 * task that failed, so it is the one that a serial run would give. */
fm_status fm_parallel_for(const fm_context *context, fm_loop loop, fm_error *err);

#endif
