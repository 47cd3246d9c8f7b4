#include "geometry/mask.h"

#include <inttypes.h>

fm_status fm_mask_start(const fm_context *context, fm_mask *mask, uint32_t width, uint32_t height,
                        fm_error *err)
{
    const uint64_t pixels = (uint64_t)width * height;
    FM_TRY(fm_context_check_limit(context, FM_LIMIT_PIXELS, pixels, FM_NOWHERE, err));
    if (pixels > INT32_MAX || width > INT32_MAX || height > INT32_MAX)
        return fm_fail(err, FM_ERROR_LIMIT,
                       "a mask of %" PRIu32 " x %" PRIu32 " has 2^31 pixels or more; cut the image "
                       "into tiles",
                       width, height);
    mask->count = 0;
    mask->width = width;
    mask->height = height;
    return FM_OK;
}

fm_extent fm_mask_extent(const fm_context *context, const fm_mask *mask)
{
    if (mask->count == 0)
        return (fm_extent){0};
    const fm_run_rows rows = FM_KERNEL_PICK(runs, fm_context_cpu_level(context))
                                 ->rows(mask->at, mask->count, mask->height);
    const uint32_t left = mask->at[0].start / mask->height;
    const uint32_t right = (mask->at[mask->count - 1].end - 1) / mask->height + 1;
    return (fm_extent){{left, rows.top, right - left, rows.bottom - rows.top}, rows.area};
}

/* The pixels that two runs share; the result is empty or reversed if there are none. */
static fm_run overlap(fm_run a, fm_run b)
{
    return (fm_run){a.start > b.start ? a.start : b.start, a.end < b.end ? a.end : b.end};
}

uint32_t fm_mask_shared(const fm_mask *a, const fm_mask *b)
{
    uint32_t shared = 0;
    for (size_t i = 0, j = 0; i < a->count && j < b->count;) {
        const fm_run both = overlap(a->at[i], b->at[j]);
        shared += both.end > both.start ? both.end - both.start : 0;
        i += a->at[i].end == both.end;
        j += b->at[j].end == both.end;
    }
    return shared;
}

static bool start_like(const fm_mask *model, size_t room, fm_mask *result)
{
    *result = (fm_mask){result->at, 0, result->capacity, model->width, model->height};
    return FM_RESERVE(*result, room);
}

bool fm_mask_unite(const fm_mask *a, const fm_mask *b, fm_mask *result)
{
    if (!start_like(a, a->count + b->count, result))
        return false;
    for (size_t i = 0, j = 0; i < a->count || j < b->count;) {
        const bool a_first = j == b->count || (i < a->count && a->at[i].start < b->at[j].start);
        const fm_run run = a_first ? a->at[i++] : b->at[j++];
        fm_mask_add(result, run.start, run.end);
    }
    return true;
}

bool fm_mask_intersect(const fm_mask *a, const fm_mask *b, fm_mask *result)
{
    if (!start_like(a, a->count + b->count, result))
        return false;
    for (size_t i = 0, j = 0; i < a->count && j < b->count;) {
        const fm_run both = overlap(a->at[i], b->at[j]);
        fm_mask_add(result, both.start, both.end);
        i += a->at[i].end == both.end;
        j += b->at[j].end == both.end;
    }
    return true;
}

bool fm_strips_next(fm_strips *walk, fm_strip *strip)
{
    if (walk->run == walk->mask->count)
        return false;
    const uint32_t height = walk->mask->height;
    const fm_run run = walk->mask->at[walk->run];
    const uint32_t start = run.start > walk->done ? run.start : walk->done;
    const uint32_t x = start / height, column = x * height;

    *strip = (fm_strip){x, start - column, run.end - column < height ? run.end - column : height};
    walk->done = column + strip->bottom;
    walk->run += walk->done == run.end;
    return true;
}

static uint32_t clamp_row(int64_t y, uint32_t height)
{
    return y < 0 ? 0 : y > height ? height : (uint32_t)y;
}

bool fm_mask_place(const fm_mask *part, int64_t left, int64_t top, fm_mask *whole)
{
    whole->count = 0;
    fm_strip strip;
    for (fm_strips walk = {.mask = part}; fm_strips_next(&walk, &strip);) {
        const int64_t x = left + strip.x;
        if (x < 0 || x >= whole->width)
            continue;
        if (!FM_RESERVE(*whole, whole->count + 1))
            return false;
        const uint32_t column = (uint32_t)x * whole->height;
        fm_mask_add(whole, column + clamp_row(top + strip.top, whole->height),
                    column + clamp_row(top + strip.bottom, whole->height));
    }
    return true;
}
