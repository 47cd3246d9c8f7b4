#include "heatmap/shade.h"

#include <math.h>

#include "heatmap/plane.h"

static bool raise_to_plane(const fm_plane *plane, fm_scratch *scratch, float *heights)
{
    const size_t width = plane->samples.width;
    for (size_t y = 0; y < plane->samples.height; y++, heights += width) {
        const fm_floats row = fm_plane_floats(plane, (fm_rect){0, (ptrdiff_t)y, width, 1}, scratch);
        if (!row.at)
            return false;
        for (size_t x = 0; x < width; x++)
            heights[x] = fm_at_least((float)(row.at[x] * plane->gain), heights[x]);
    }
    return true;
}

static void write_levels(const float *heights, size_t count, bool density, uint8_t *levels)
{
    float white = density ? FM_NEGLIGIBLE : 1;
    for (size_t i = 0; density && i < count; i++)
        white = fm_at_least(heights[i], white);
    for (size_t i = 0; i < count; i++)
        levels[i] =
            heights[i] < white ? (uint8_t)lrintf(heights[i] / white * UINT8_MAX) : UINT8_MAX;
}

fm_status fm_heatmap_to_grey(const fm_context *context, const fm_heatmap *heatmap, size_t map,
                             const fm_heatmap_options *options, fm_picture *grey, fm_error *err)
{
    FM_TRY(fm_heatmap_check(context, heatmap, err));
    if (map >= heatmap->maps)
        return fm_refuse(err, FM_NOWHERE, "a file of maps changed while it was in use; run again");

    const size_t pixels = heatmap->width * heatmap->height;
    float *heights = fm_alloc_zeroed(pixels, sizeof *heights);
    fm_scratch scratch = {0};
    bool ok = heights != NULL;
    for (size_t channel = 0; ok && channel < heatmap->channels; channel++) {
        const fm_plane plane =
            fm_plane_of(context, heatmap, map * heatmap->channels + channel, options);
        ok = raise_to_plane(&plane, &scratch, heights);
    }
    *grey = (fm_picture){(uint32_t)heatmap->width, (uint32_t)heatmap->height, 1, FM_UINT8,
                         ok ? fm_alloc(pixels, 1) : NULL};
    if (grey->pixels)
        write_levels(heights, pixels, options->density, grey->pixels);
    fm_free(scratch.at);
    fm_free(heights);
    return fm_allocated(grey->pixels != NULL, err);
}
