#include "heatmap/similarity.h"

#include "base/parallel.h"
#include "heatmap/options.h"

enum { TILE_SIDE_LEAST = 96, PIXELS_A_THREAD = 1 << 15, DIGIT_BITS = 11 };

bool fm_similarity_at(const fm_plane *plane, const fm_taps *wide, size_t x, size_t y,
                      fm_blur_space *space, double *similarity)
{
    const fm_rect pixel = {(ptrdiff_t)x, (ptrdiff_t)y, 1, 1};
    const fm_floats window =
        fm_plane_floats(plane, fm_rect_padded(pixel, wide->radius, FM_FLOAT_LANES), &space->floats);
    if (!window.at)
        return false;
    const float middle = window.at[(ptrdiff_t)wide->radius * (window.pitch + 1)];
    *similarity = fm_similarity_of(fm_at_least(middle, 0) * plane->gain,
                                   plane->blur->at_point(wide, &window) * plane->gain);
    return true;
}

/* ---- The whole map */

typedef struct map_job {
    const fm_plane *plane;
    const fm_taps *wide;
    fm_blur_space *spaces;
    size_t side; /* Of a tile. */
    float *map;
} map_job;

static bool fill_tile(const map_job *job, fm_rect tile, fm_blur_space *space)
{
    const fm_plane *plane = job->plane;
    const fm_blurred blurred = fm_blur_rect(plane, job->wide, tile, space);
    const fm_floats samples = fm_plane_floats(plane, tile, &space->floats);
    if (!blurred.at || !samples.at)
        return false;
    for (size_t y = 0; y < tile.height; y++) {
        const float *row = samples.at + (ptrdiff_t)y * samples.pitch;
        float *out = job->map + ((size_t)tile.top + y) * plane->samples.width + tile.left;
        plane->blur->similarity(row, plane->gain, blurred.at + y * blurred.pitch, tile.width, out);
    }
    return true;
}

static fm_status fill_strip(void *data, size_t strip, unsigned worker, fm_error *err)
{
    const map_job *job = data;
    fm_blur_space *space = &job->spaces[worker];
    const size_t width = job->plane->samples.width;
    const size_t top = strip * job->side;
    const size_t height = fm_min(job->side, job->plane->samples.height - top);

    /* Only the survey's verdict is wanted, so its tops go where S is about to. */
    FM_TRY(fm_plane_survey(job->plane, top, top + height, &space->floats, job->map + top * width,
                           err));
    for (size_t left = 0; left < width; left += job->side) {
        const fm_rect tile = {(ptrdiff_t)left, (ptrdiff_t)top, fm_min(job->side, width - left),
                              height};
        FM_TRY(fm_allocated(fill_tile(job, tile, space), err));
    }
    return FM_OK;
}

fm_status fm_similarity_map(const fm_context *context, const fm_plane *plane, const fm_taps *wide,
                            fm_blur_space *spaces, unsigned workers, float *map, fm_error *err)
{
    map_job job = {plane, wide, spaces, fm_max(TILE_SIDE_LEAST, 2 * wide->radius), map};
    const size_t strips = fm_pieces(plane->samples.height, job.side);
    return fm_parallel_for(context, (fm_loop){NULL, strips, workers, fill_strip, &job}, err);
}

fm_status fm_heatmap_similarity(fm_context *context, const fm_heatmap *heatmap,
                                const fm_heatmap_options *options, float *similarity, fm_error *err)
{
    fm_heatmap_options resolved;
    FM_TRY(fm_heatmap_options_resolve(options, true, &resolved, err));
    FM_TRY(fm_heatmap_check(context, heatmap, err));

    const size_t pixels = heatmap->width * heatmap->height;
    const unsigned workers = fm_parallel_workers(context, pixels, PIXELS_A_THREAD);
    fm_gaussian wide = {0};
    fm_blur_space *spaces = fm_alloc_zeroed(workers, sizeof *spaces);
    fm_status status = fm_allocated(spaces && fm_gaussian_set(&wide, resolved.sigma), err);
    for (size_t i = 0; status == FM_OK && i < heatmap->maps * heatmap->channels; i++) {
        const fm_plane plane = fm_plane_of(context, heatmap, i, &resolved);
        status = fm_similarity_map(context, &plane, &wide.taps, spaces, workers,
                                   similarity + i * pixels, err);
    }
    for (unsigned i = 0; spaces && i < workers; i++)
        fm_blur_space_release(&spaces[i]);
    fm_free(spaces);
    fm_free(wide.memory.at);
    return status;
}

/* ---- Levels taken from the map */

double fm_similarity_mean(const float *map, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += map[i];
    return sum / (double)count;
}

static double mean_plus_deviations(const float *map, size_t count, double deviations)
{
    const double mean = fm_similarity_mean(map, count);
    double squares = 0;
    for (size_t i = 0; i < count; i++)
        squares += (map[i] - mean) * (map[i] - mean);
    return mean + deviations * sqrt(squares / (double)count);
}

/* The value that sorting would put at `rank`. The bits of floats that are not negative rise with
 * them, so counting settles one digit of the answer after another, and nothing is moved. */
static float value_at_rank(const float *map, size_t count, size_t rank)
{
    uint64_t answer = 0;
    for (int shift = 2 * DIGIT_BITS; shift >= 0; shift -= DIGIT_BITS) {
        uint32_t sizes[1 << DIGIT_BITS] = {0};
        answer <<= DIGIT_BITS;
        for (size_t i = 0; i < count; i++) {
            const uint64_t digit = (fm_bits_of_float(map[i]) >> shift) - answer;
            if (digit < FM_LENGTH(sizes))
                sizes[digit]++;
        }
        for (size_t digit = 0; rank >= sizes[digit]; digit++, answer++)
            rank -= sizes[digit];
    }
    return fm_float_of_bits((uint32_t)answer);
}

/* An interpolated percentile lies from one value of the map up to, but not at, the next. So a value
 * of the map is above it exactly if it is above the lower of the two. */
double fm_similarity_level(const float *map, size_t count, const fm_heatmap_options *options)
{
    if (isnan(options->percentile))
        return mean_plus_deviations(map, count, options->deviations);
    return value_at_rank(map, count, (size_t)(options->percentile / 100 * (double)(count - 1)));
}
