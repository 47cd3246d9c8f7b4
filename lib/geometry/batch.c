#include "geometry/batch.h"

#include "base/memory.h"

/* So that the matrices' size in bytes fits a ptrdiff_t. */
#define MOST_PAIRS ((size_t)PTRDIFF_MAX / sizeof(double))

static fm_status check_lists(const fm_batch *batch, fm_error *err)
{
    if (!batch->a_offsets == !batch->b_offsets)
        return FM_OK;
    return fm_fail(err, FM_ERROR_ARGUMENT, "only one array has offsets; give both or neither");
}

static fm_status check_offsets(const int64_t *offsets, size_t images, size_t count,
                               const char *name, fm_error *err)
{
    if (!offsets)
        return FM_OK;
    if (offsets[0] != 0 || offsets[images] < 0 || (uint64_t)offsets[images] != count)
        return fm_fail(
            err, FM_ERROR_ARGUMENT,
            "the offsets of %s run from %lld to %lld; they must run from 0 to its count, "
            "%zu",
            name, (long long)offsets[0], (long long)offsets[images], count);
    for (size_t i = 0; i < images; i++) {
        if (offsets[i + 1] < offsets[i])
            return fm_fail(err, FM_ERROR_ARGUMENT,
                           "the offsets of %s fall at image %zu; give running totals", name, i);
    }
    return FM_OK;
}

/* `starts` may be NULL. */
static fm_status count_pairs(const fm_batch *batch, int64_t *starts, size_t *pairs, fm_error *err)
{
    FM_TRY(check_offsets(batch->a_offsets, batch->images, batch->a.count, "a", err));
    FM_TRY(check_offsets(batch->b_offsets, batch->images, batch->b.count, "b", err));

    *pairs = 0;
    for (size_t image = 0; image < fm_batch_images(batch); image++) {
        size_t added;
        if (__builtin_mul_overflow(fm_batch_rows(batch, image), fm_batch_columns(batch, image),
                                   &added) ||
            added > MOST_PAIRS - *pairs)
            return fm_fail(err, FM_ERROR_LIMIT, "there are more pairs than memory can address");
        *pairs += added;
        if (starts)
            starts[image + 1] = (int64_t)*pairs;
    }
    return FM_OK;
}

fm_status fm_batch_starts(const fm_batch *batch, int64_t *starts, fm_error *err)
{
    size_t pairs;
    FM_TRY(check_lists(batch, err));
    starts[0] = 0;
    return count_pairs(batch, starts, &pairs, err);
}

fm_status fm_batch_check_shape(const fm_batch *batch, fm_error *err)
{
    FM_TRY(fm_boxes_check_shape(batch->type, batch->a, "the boxes of a", err));
    FM_TRY(fm_boxes_check_shape(batch->type, batch->b, "the boxes of b", err));
    return check_lists(batch, err);
}

fm_status fm_batch_check(const fm_context *context, const fm_batch *batch, const void *out,
                         size_t *pairs, fm_error *err)
{
    FM_TRY(fm_batch_check_shape(batch, err));
    FM_TRY(count_pairs(batch, NULL, pairs, err));
    if (*pairs > 0 && !out)
        return fm_fail(err, FM_ERROR_ARGUMENT, "there is no array for the results");
    FM_TRY(fm_boxes_check_values(context, batch->type, batch->a, "a", err));
    return fm_boxes_check_values(context, batch->type, batch->b, "b", err);
}

fm_cursor fm_cursor_skip(const fm_batch *batch, fm_cursor at, size_t pairs, size_t least_rows)
{
    const size_t goal = at.pair + pairs;
    while (at.row < batch->a.count && at.pair < goal) {
        const size_t columns = fm_max(fm_batch_columns(batch, at.image), 1);
        const size_t wanted = fm_max(fm_pieces(goal - at.pair, columns), least_rows);
        at = fm_cursor_advance(batch, at, fm_min(wanted, fm_cursor_rows_left(batch, at)));
    }
    return at;
}
