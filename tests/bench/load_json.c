/* load_json THREADS ROUNDS FILE...: the least and median ms to load each file's boxes. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <fruitmetrics/load.h>

enum { MOST_ROUNDS = 999 };

static double milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static int rising(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static bool time_file(fm_context *context, const char *path, size_t rounds)
{
    fm_load_options options;
    fm_load_options_init(&options, sizeof options);
    options.skip_shapes = true;
    options.predictions = !strstr(path, "truth");

    double times[MOST_ROUNDS];
    for (size_t i = 0; i < rounds; i++) {
        fm_dataset *dataset;
        fm_error err;
        const double start = milliseconds();
        if (fm_dataset_load(context, path, &options, &dataset, &err) != FM_OK) {
            fprintf(stderr, "%s\n", err.message);
            return false;
        }
        times[i] = milliseconds() - start;
        fm_dataset_free(dataset);
    }
    qsort(times, rounds, sizeof *times, rising);
    printf("%9.2f %9.2f  %s\n", times[0], times[rounds / 2], path);
    return true;
}

int main(int argc, char **argv)
{
    const size_t rounds = argc > 3 ? strtoul(argv[2], NULL, 10) : 0;
    if (rounds == 0 || rounds > MOST_ROUNDS) {
        fputs("usage: load_json THREADS ROUNDS FILE...\n", stderr);
        return 2;
    }
    fm_context *context = fm_context_new();
    fm_context_set_threads(context, (unsigned)strtoul(argv[1], NULL, 10));
    bool ok = true;
    for (int i = 3; ok && i < argc; i++)
        ok = time_file(context, argv[i], rounds);
    fm_context_free(context);
    return ok ? 0 : 1;
}
