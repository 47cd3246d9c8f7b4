/* Opening a dataset's pictures: the loader takes a declared size on trust. */
#include "base/parallel.h"
#include "codec/picture.h"
#include "dataset/check.h"

enum { PICTURES_A_TASK = 16, SAMPLE_BYTES = 4096, SAMPLES = 3 };

typedef enum verdict { SOUND, UNREADABLE, TRANSPOSED, OTHER_SIZE, VERDICTS } verdict;

static const fm_oddity FAULTS[VERDICTS] = {
    [UNREADABLE] = {"unreadable-picture",
                    "pictures that are missing, damaged or neither PNG nor JPEG", ""},
    [TRANSPOSED] = {"transposed-size",
                    "images whose labels swap the picture's width and height (EXIF)", ""},
    [OTHER_SIZE] = {"wrong-size", "images whose labels give another size than the picture has", ""},
};

typedef struct opening {
    const fm_context *context;
    const fm_dataset *dataset;
    bool decode;
    uint64_t *fingerprints;
    uint8_t *verdicts;
} opening;

/* The file's size with its start, middle and end. Compressed pictures that differ anywhere differ
 * there. */
static fm_status fingerprint(const fm_source *source, uint64_t *hash, fm_error *err)
{
    uint64_t words[SAMPLE_BYTES / sizeof(uint64_t)] = {0};
    const size_t size = source->size < SAMPLE_BYTES ? (size_t)source->size : SAMPLE_BYTES;
    uint64_t sum = source->size;
    for (uint64_t sample = 0; sample < SAMPLES; sample++) {
        FM_TRY(fm_source_read(source, (source->size - size) * sample / (SAMPLES - 1), words, size,
                              err));
        for (size_t i = 0; i < FM_LENGTH(words); i++)
            sum = fm_mix(sum + words[i]);
    }
    *hash = sum | 1;
    return FM_OK;
}

static fm_status examine(const opening *job, size_t index, const fm_source *source, fm_error *err)
{
    uint32_t width, height;
    FM_TRY(fm_picture_measure(source, &width, &height, err));
    FM_TRY(fingerprint(source, &job->fingerprints[index], err));
    const fm_image *image = &job->dataset->images.at[index];
    if (image->width > 0 && (image->width != width || image->height != height))
        job->verdicts[index] =
            image->width == height && image->height == width ? TRANSPOSED : OTHER_SIZE;
    if (!job->decode)
        return FM_OK;
    fm_picture picture;
    FM_TRY(fm_picture_decode(job->context, source, &picture, err));
    fm_free(picture.pixels);
    return FM_OK;
}

static fm_status open_some(void *data, size_t task, unsigned worker, fm_error *err)
{
    (void)worker;
    const opening *job = data;
    const size_t end = fm_min(job->dataset->images.count, (task + 1) * PICTURES_A_TASK);
    for (size_t i = task * PICTURES_A_TASK; i < end; i++) {
        const uint32_t path = job->dataset->images.at[i].path;
        if (path == FM_NO_TEXT)
            continue;
        fm_source source;
        fm_status status =
            fm_source_open(job->context, fm_dataset_text(job->dataset, path), &source, err);
        if (status == FM_OK) {
            status = examine(job, i, &source, err);
            fm_source_close(&source);
        }
        if (status == FM_ERROR_MEMORY || status == FM_ERROR_LIMIT)
            return status;
        if (status != FM_OK)
            job->verdicts[i] = UNREADABLE;
    }
    return FM_OK;
}

fm_status fm_check_pictures(const fm_context *context, const fm_dataset *dataset, bool decode,
                            uint64_t *fingerprints, fm_tally *faults, fm_error *err)
{
    const size_t count = dataset->images.count;
    opening job = {context, dataset, decode, fingerprints, fm_alloc_zeroed(count, 1)};
    FM_TRY(fm_allocated(job.verdicts, err));
    memset(fingerprints, 0, count * sizeof *fingerprints);

    const fm_loop loop = {"checking pictures", fm_pieces(count, PICTURES_A_TASK),
                          fm_parallel_workers(context, count, PICTURES_A_TASK), open_some, &job};
    const fm_status status = fm_parallel_for(context, loop, err);
    for (size_t i = 0; i < count; i++)
        fm_check_tally(faults, &FAULTS[job.verdicts[i]], dataset, i, job.verdicts[i] != SOUND);
    fm_free(job.verdicts);
    return status;
}
