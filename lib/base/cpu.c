#include "base/cpu.h"

#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

unsigned fm_cpu_count(void)
{
#ifdef __linux__
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        return (unsigned)CPU_COUNT(&allowed);
#endif
    const long online = sysconf(_SC_NPROCESSORS_ONLN);
    return online > 1 ? (unsigned)online : 1;
}

fm_cpu_level fm_cpu_best_level(void)
{
#ifdef __x86_64__
    /* Every processor with AVX2 and BMI2 also has the rest of what the Makefile asks for. */
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("bmi2"))
        return FM_CPU_BASELINE;
    if (!__builtin_cpu_supports("avx512bw") || !__builtin_cpu_supports("avx512dq") ||
        !__builtin_cpu_supports("avx512vl"))
        return FM_CPU_AVX2;
    return FM_CPU_AVX512;
#else
    return FM_CPU_BASELINE;
#endif
}

static fm_cpu_level default_level;

static void choose_default_level(void)
{
    static const char *const NAMES[] = {"scalar", "baseline", "avx2", "avx512"};
    const char *wanted = getenv("FM_CPU");

    default_level = fm_cpu_best_level();
    for (unsigned level = 0; wanted && level < default_level; level++) {
        if (strcmp(wanted, NAMES[level]) == 0)
            default_level = (fm_cpu_level)level;
    }
}

fm_cpu_level fm_cpu_default_level(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, choose_default_level);
    return default_level;
}
