/* Linked into the command, this lets the environment steer support/allocator.h:
 *
 *   FM_FAIL_ALLOCATION=N   fails the Nth allocation.
 *   FM_ALLOCATION_LOG=FILE writes a line for each allocation, which names the calls that led to it.
 *
 * A run that leaks ends with the status EXIT_LEAKED. */
#include <execinfo.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/map.h"
#include "support/allocator.h"

enum { EXIT_LEAKED = 99, CALLERS = 6 };

static FILE *allocation_log;

static void log_callers(void)
{
    void *callers[CALLERS];
    uint64_t site = 0;
    for (int i = backtrace(callers, CALLERS); i-- > 0;) /* Wherever the program was loaded. */
        site = fm_mix(site ^ ((uintptr_t)callers[i] - (uintptr_t)log_callers));
    fprintf(allocation_log, "%llx\n", (unsigned long long)site);
}

__attribute__((constructor)) static void start(void)
{
    const char *turn = getenv("FM_FAIL_ALLOCATION"), *path = getenv("FM_ALLOCATION_LOG");
    allocator_fail_at(turn ? strtol(turn, NULL, 10) : 0);
    if (path && (allocation_log = fopen(path, "w")))
        allocator_observer = log_callers;
}

__attribute__((destructor)) static void check_for_leaks(void)
{
    if (allocator_blocks() == 0)
        return;
    fprintf(stderr, "%ld blocks leaked\n", allocator_blocks());
    _exit(EXIT_LEAKED);
}
