/* A density map counts its fruit by its sum. */
#include "base/element.h"
#include "heatmap/options.h"
#include "heatmap/plane.h"

enum { PARTS = 8 }; /* Separate sums, so that no addition waits for the last. */

static double sum_of(const float *row, size_t width)
{
    double parts[PARTS] = {0};
    size_t x = 0;
    for (; x + PARTS <= width; x += PARTS)
        for (size_t i = 0; i < PARTS; i++)
            parts[i] += row[x + i];
    double sum = 0;
    for (; x < width; x++)
        sum += row[x];
    for (size_t i = 0; i < PARTS; i++)
        sum += parts[i];
    return sum;
}

static fm_status sum_plane(const fm_plane *plane, fm_scratch *scratch, float *tops, double *sum,
                           fm_error *err)
{
    const fm_strided *map = &plane->samples;
    FM_TRY(fm_plane_survey(plane, 0, map->height, scratch, tops, err));
    *sum = 0;
    for (size_t y = 0; y < map->height; y++) {
        const fm_floats row =
            fm_plane_floats(plane, (fm_rect){0, (ptrdiff_t)y, map->width, 1}, scratch);
        FM_TRY(fm_allocated(row.at != NULL, err));
        *sum += sum_of(row.at, map->width) * plane->gain;
    }
    return FM_OK;
}

fm_status fm_heatmap_sum(const fm_context *context, const fm_heatmap *heatmap,
                         const fm_heatmap_options *options, double *sums, fm_error *err)
{
    fm_heatmap_options resolved;
    FM_TRY(fm_heatmap_options_resolve(options, false, &resolved, err));
    FM_TRY(fm_heatmap_check(context, heatmap, err));
    resolved.density = true;
    if (!fm_type_is_float(heatmap->type) && isnan(resolved.scale))
        return fm_refuse(err, FM_NOWHERE,
                         "a density map of integers does not say how much one fruit adds to its "
                         "sum; give that as --scale");

    fm_scratch scratch = {0};
    float *tops = fm_alloc(heatmap->width, sizeof *tops);
    fm_status status = fm_allocated(tops != NULL, err);
    for (size_t i = 0; status == FM_OK && i < heatmap->maps * heatmap->channels; i++) {
        const fm_plane plane = fm_plane_of(context, heatmap, i, &resolved);
        status = sum_plane(&plane, &scratch, tops, &sums[i], err);
    }
    fm_free(tops);
    fm_free(scratch.at);
    return status;
}
