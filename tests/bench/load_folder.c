/* load_folder THREADS LABELS [PICTURES]
 *
 * Times one load of a folder of labels, and then only reading the same files (and the first 4 KiB
 * of each picture) on as many threads. Prints both, and a summary of what was loaded. */
#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include <fruitmetrics/load.h>

#include "base/list.h"
#include "base/parallel.h"
#include "dataset/dataset.h"

enum { FILES_A_TASK = 256, LARGEST_FILE = 1 << 16, HEADER_BYTES = 4096 };

typedef struct reading {
    fm_list paths;
    size_t most_bytes;
} reading;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static fm_status read_run(void *data, size_t task, unsigned worker, fm_error *err)
{
    (void)worker;
    const reading *job = data;
    char bytes[LARGEST_FILE];
    const size_t end = fm_min(fm_list_count(&job->paths), (task + 1) * FILES_A_TASK);
    for (size_t i = task * FILES_A_TASK; i < end; i++) {
        const char *path = fm_list_at(&job->paths, i).at;
        const int file = open(path, O_RDONLY);
        if (file < 0 || read(file, bytes, job->most_bytes) < 0)
            return fm_fail_system(err, path, "read");
        close(file);
    }
    return FM_OK;
}

static fm_status only_read(const fm_context *context, const char *folder, size_t most_bytes,
                           fm_error *err)
{
    reading job = {.most_bytes = most_bytes};
    DIR *stream = opendir(folder);
    if (!stream)
        return fm_fail_system(err, folder, "open");
    bool ok = true;
    for (const struct dirent *entry; ok && (entry = readdir(stream));) {
        char path[4096];
        if (entry->d_name[0] != '.' &&
            snprintf(path, sizeof path, "%s/%s", folder, entry->d_name) > 0)
            ok = fm_list_add(&job.paths, fm_span_of(path));
    }
    closedir(stream);

    const fm_loop loop = {NULL, fm_pieces(fm_list_count(&job.paths), FILES_A_TASK),
                          fm_context_threads(context), read_run, &job};
    const fm_status status = ok ? fm_parallel_for(context, loop, err) : fm_fail_memory(err);
    fm_list_release(&job.paths);
    return status;
}

static double total_width(const fm_dataset *dataset)
{
    double total = 0;
    for (size_t i = 0; i < dataset->objects.count; i++) {
        const fm_image *image = &dataset->images.at[dataset->objects.image[i]];
        total +=
            dataset->objects.box[i].w * (image->flags & FM_IMAGE_NORMALIZED ? image->width : 1);
    }
    return total;
}

int main(int argc, char **argv)
{
    if (argc < 3)
        return 2;
    fm_context *context = fm_context_new();
    fm_context_set_threads(context, (unsigned)strtoul(argv[1], NULL, 10));
    fm_load_options options;
    fm_load_options_init(&options, sizeof options);
    options.images = argv[3];

    fm_error err;
    fm_dataset *dataset;
    const double start = now();
    fm_status status = fm_dataset_load(context, argv[2], &options, &dataset, &err);
    const double loaded = now();
    if (status == FM_OK)
        status = only_read(context, argv[2], LARGEST_FILE, &err);
    if (status == FM_OK && argv[3])
        status = only_read(context, argv[3], HEADER_BYTES, &err);
    const double finished = now();

    if (status == FM_OK)
        printf("%.6f %.6f %zu %zu %.3f\n", loaded - start, finished - loaded, dataset->images.count,
               dataset->objects.count, total_width(dataset));
    else
        (void)fprintf(stderr, "%s\n", err.message);
    fm_dataset_free(dataset);
    fm_context_free(context);
    return status != FM_OK;
}
