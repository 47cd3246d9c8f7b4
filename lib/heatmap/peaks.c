/* Runs the search over a batch. With planes enough for all threads each takes whole planes, and
 * otherwise they share the strips of one plane after another. */
#include "heatmap/peaks.h"

#include <limits.h>

#include "base/parallel.h"
#include "heatmap/options.h"
#include "heatmap/search.h"
#include "heatmap/similarity.h"

enum { PIXELS_A_THREAD = 400000, PLANES_A_THREAD = 2 };

/* What a thread needs to search a plane of its own, and the peaks of all that it has searched. */
typedef struct workbench {
    fm_settling settling;
    fm_scratch similarity;
    fm_peak_list peaks;
} workbench;

typedef struct plane_result {
    unsigned worker;
    size_t first, count; /* In that worker's peaks. */
    double smoothness;
} plane_result;

struct fm_peaks {
    fm_gaussian narrow, wide;
    unsigned workers; /* The length of the next three arrays. */
    fm_blur_space *spaces;
    fm_scout *scouts;
    workbench *benches;

    size_t channels;
    FM_VECTOR(plane_result) planes;
    fm_peak_list merged;
    const fm_peak_list *found; /* The first worker's peaks, `merged`, or NULL. */
};

typedef struct batch_job {
    const fm_context *context;
    const fm_heatmap *heatmap;
    fm_heatmap_options options;
    fm_peaks *peaks;
    unsigned workers_a_plane;
} batch_job;

typedef struct plane_job {
    fm_search search;
    fm_scout *scouts;
} plane_job;

fm_peaks *fm_peaks_new(void)
{
    return fm_alloc_zeroed(1, sizeof(fm_peaks));
}

static void release_workers(fm_peaks *peaks)
{
    for (unsigned i = 0; i < peaks->workers; i++) {
        const fm_scout *scout = &peaks->scouts[i];
        const workbench *bench = &peaks->benches[i];
        void *const blocks[] = {scout->tops.at,           scout->levels.at,
                                scout->spare_levels.at,   scout->marks.at,
                                scout->candidates.at,     scout->flats.at,
                                bench->settling.order.at, bench->settling.spare_order.at,
                                bench->settling.nodes.at, bench->settling.cells.at,
                                bench->similarity.at,     bench->peaks.at};
        for (size_t k = 0; k < FM_LENGTH(blocks); k++)
            fm_free(blocks[k]);
        fm_blur_space_release(&peaks->spaces[i]);
    }
    fm_free(peaks->spaces);
    fm_free(peaks->scouts);
    fm_free(peaks->benches);
    peaks->workers = 0;
}

void fm_peaks_free(fm_peaks *peaks)
{
    if (!peaks)
        return;
    release_workers(peaks);
    fm_free(peaks->narrow.memory.at);
    fm_free(peaks->wide.memory.at);
    fm_free(peaks->planes.at);
    fm_free(peaks->merged.at);
    fm_free(peaks);
}

static bool reserve_workers(fm_peaks *peaks, unsigned workers)
{
    if (workers > peaks->workers) {
        release_workers(peaks);
        peaks->spaces = fm_alloc_zeroed(workers, sizeof *peaks->spaces);
        peaks->scouts = fm_alloc_zeroed(workers, sizeof *peaks->scouts);
        peaks->benches = fm_alloc_zeroed(workers, sizeof *peaks->benches);
        if (!peaks->spaces || !peaks->scouts || !peaks->benches)
            return false;
        peaks->workers = workers;
    }
    for (unsigned i = 0; i < workers; i++) {
        peaks->scouts[i].space = &peaks->spaces[i];
        peaks->benches[i].peaks.count = 0;
    }
    return true;
}

/* ---- One plane */

static fm_status use_similarity_map(const batch_job *job, unsigned worker, fm_search *search,
                                    plane_result *result, fm_error *err)
{
    const size_t pixels = job->heatmap->width * job->heatmap->height;
    float *map = fm_scratch_room(&job->peaks->benches[worker].similarity, pixels, sizeof *map);
    FM_TRY(fm_allocated(map != NULL, err));
    FM_TRY(fm_similarity_map(job->context, &search->plane, search->wide,
                             &job->peaks->spaces[worker], job->workers_a_plane, map, err));
    if (job->options.smoothness)
        result->smoothness = fm_similarity_mean(map, pixels);
    if (fm_heatmap_has_rule(&job->options)) {
        const double level = fm_similarity_level(map, pixels, &job->options);
        search->min_similarity = fmax(search->min_similarity, nextafter(level, INFINITY));
        search->similarity = map;
    }
    return FM_OK;
}

static fm_status screen_strip(void *data, size_t strip, unsigned worker, fm_error *err)
{
    const plane_job *job = data;
    return fm_screen_strip(&job->search, strip, &job->scouts[worker], err);
}

/* Leaves all that the scouts find with the first of them. */
static fm_status screen_plane(const fm_context *context, plane_job *job, unsigned workers,
                              fm_error *err)
{
    fm_scout *scouts = job->scouts;
    for (unsigned i = 0; i < workers; i++)
        scouts[i].candidates.count = scouts[i].flats.count = 0;
    const fm_loop loop = {NULL, fm_screen_strip_count(&job->search), workers, screen_strip, job};
    FM_TRY(fm_parallel_for(context, loop, err));

    for (unsigned i = 1; i < workers; i++)
        if (!FM_EXTEND(scouts->candidates, scouts[i].candidates.at, scouts[i].candidates.count) ||
            !FM_EXTEND(scouts->flats, scouts[i].flats.at, scouts[i].flats.count))
            return fm_fail_memory(err);
    return FM_OK;
}

static fm_status search_plane(void *data, size_t index, unsigned worker, fm_error *err)
{
    const batch_job *batch = data;
    const fm_heatmap_options *options = &batch->options;
    fm_peaks *peaks = batch->peaks;
    workbench *bench = &peaks->benches[worker];
    plane_result *result = &peaks->planes.at[index];
    *result = (plane_result){worker, bench->peaks.count, 0, NAN};

    plane_job job = {{fm_plane_of(batch->context, batch->heatmap, index, options),
                      &peaks->narrow.taps, &peaks->wide.taps, options->min_height,
                      options->min_similarity, NULL},
                     &peaks->scouts[worker]};
    if (options->smoothness || fm_heatmap_has_rule(options))
        FM_TRY(use_similarity_map(batch, worker, &job.search, result, err));
    FM_TRY(screen_plane(batch->context, &job, batch->workers_a_plane, err));
    if (!fm_plateaus_offer(&job.search, job.scouts, &bench->settling) ||
        !fm_space_out(&job.search, job.scouts, options->min_distance, &bench->settling,
                      &bench->peaks))
        return fm_fail_memory(err);

    result->count = bench->peaks.count - result->first;
    for (size_t i = result->first; i < bench->peaks.count; i++) {
        bench->peaks.at[i].map = (uint32_t)(index / peaks->channels);
        bench->peaks.at[i].channel = (uint32_t)(index % peaks->channels);
    }
    return FM_OK;
}

/* ---- The batch */

static bool merge_planes(fm_peaks *peaks, size_t planes)
{
    peaks->merged.count = 0;
    for (size_t i = 0; i < planes; i++) {
        const plane_result *result = &peaks->planes.at[i];
        if (!FM_EXTEND(peaks->merged, peaks->benches[result->worker].peaks.at + result->first,
                       result->count))
            return false;
    }
    return true;
}

fm_status fm_peaks_find_within(const fm_context *context, unsigned threads,
                               const fm_heatmap *heatmap, const fm_heatmap_options *options,
                               fm_peaks *peaks, fm_error *err)
{
    if (!peaks)
        return fm_fail(err, FM_ERROR_ARGUMENT, "peaks is NULL; make one with fm_peaks_new()");
    peaks->found = NULL;
    peaks->planes.count = 0;
    batch_job job = {.context = context, .heatmap = heatmap, .peaks = peaks};
    FM_TRY(fm_heatmap_options_resolve(options, true, &job.options, err));
    FM_TRY(fm_heatmap_check(context, heatmap, err));

    const size_t planes = heatmap->maps * heatmap->channels;
    const size_t pixels = heatmap->width * heatmap->height;
    const unsigned workers =
        (unsigned)fm_min(fm_parallel_workers(context, planes * pixels, PIXELS_A_THREAD), threads);
    const unsigned sharers =
        (unsigned)fm_min(fm_parallel_workers(context, pixels, PIXELS_A_THREAD), workers);
    const bool by_plane = workers > sharers || (workers > 1 && planes >= PLANES_A_THREAD * workers);
    job.workers_a_plane = by_plane ? 1 : sharers;
    peaks->channels = heatmap->channels;
    if (!reserve_workers(peaks, workers) || !FM_RESERVE(peaks->planes, planes) ||
        !fm_gaussian_set(&peaks->narrow, job.options.sigma / 4) ||
        !fm_gaussian_set(&peaks->wide, job.options.sigma))
        return fm_fail_memory(err);

    const fm_loop loop = {NULL, planes, by_plane ? workers : 1, search_plane, &job};
    FM_TRY(fm_parallel_for(context, loop, err));
    FM_TRY(fm_allocated(!by_plane || merge_planes(peaks, planes), err));
    peaks->found = by_plane ? &peaks->merged : &peaks->benches[0].peaks;
    peaks->planes.count = planes;
    return FM_OK;
}

fm_status fm_peaks_find(fm_context *context, const fm_heatmap *heatmap,
                        const fm_heatmap_options *options, fm_peaks *peaks, fm_error *err)
{
    return fm_peaks_find_within(context, UINT_MAX, heatmap, options, peaks, err);
}

size_t fm_peaks_count(const fm_peaks *peaks)
{
    return peaks->found ? peaks->found->count : 0;
}

const fm_peak *fm_peaks_data(const fm_peaks *peaks)
{
    return peaks->found ? peaks->found->at : NULL;
}

double fm_peaks_smoothness(const fm_peaks *peaks, size_t map, size_t channel)
{
    if (channel >= peaks->channels || map >= peaks->planes.count / peaks->channels)
        return NAN;
    return peaks->planes.at[map * peaks->channels + channel].smoothness;
}
