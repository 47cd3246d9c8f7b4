/* In the packed form each number is a few characters of 6 bits above '0', lowest first: five bits
 * of two's complement, and one that says more follow. From the fourth on, a number is its count's
 * difference from the count two places back, which is the same edge in the column before. */
#include "geometry/counts.h"

#include <inttypes.h>

enum { FIRST_DIFFERENCE = 3 };

static uint32_t pixels_of(const fm_mask *mask)
{
    return mask->width * mask->height;
}

static fm_status refuse_sum(const fm_mask *mask, fm_error *err)
{
    return fm_refuse(err, FM_NOWHERE,
                     "the run lengths of a mask do not add up to its size, %" PRIu32
                     " high by %" PRIu32 " wide; encode it again, giving `size` as [height, width]",
                     mask->height, mask->width);
}

/* Leaves no run empty, and none touching the next. */
static void tidy(fm_mask *mask)
{
    const size_t count = mask->count;
    mask->count = 0;
    for (size_t i = 0; i < count; i++)
        fm_mask_add(mask, mask->at[i].start, mask->at[i].end);
}

/* Turns `count` numbers, which lie in the mask's own memory, into its runs. If they are
 * `differences`, those from the fourth on add the count two places back. */
static inline fm_status add_up(fm_mask *mask, size_t count, bool differences, fm_error *err)
{
    fm_run *runs = mask->at;
    uint64_t done = 0;
    uint32_t gap = 0, length = 0, shortest = 1;
    if (count >= 2) {
        shortest = length = runs[0].end;
        done = (uint64_t)runs[0].start + length;
        runs[0].end = (uint32_t)done;
    }
    for (size_t i = 1; i < count / 2; i++) {
        gap = runs[i].start + (differences ? gap : 0);
        length = runs[i].end + (differences ? length : 0);
        runs[i].start = (uint32_t)(done += gap);
        runs[i].end = (uint32_t)(done += length);
        shortest = (uint32_t)fm_min(shortest, fm_min(gap, length));
    }
    if (count % 2)
        done += (uint32_t)(runs[count / 2].start + (differences ? gap : 0));

    if (done != pixels_of(mask))
        return refuse_sum(mask, err);
    mask->count = count / 2;
    if (shortest == 0)
        tidy(mask);
    return FM_OK;
}

/* Empties the mask, and gives its memory as room for `count` numbers; NULL if memory is short. */
static uint32_t *room_for_numbers(fm_mask *mask, size_t count)
{
    mask->count = 0;
    return FM_RESERVE(*mask, count / 2 + 1) ? (uint32_t *)mask->at : NULL;
}

fm_status fm_mask_from_counts(fm_mask *mask, const uint32_t *counts, size_t count, fm_error *err)
{
    uint32_t *numbers = room_for_numbers(mask, count);
    if (!numbers)
        return fm_fail_memory(err);
    if (count > 0)
        memcpy(numbers, counts, count * sizeof *counts);
    return add_up(mask, count, false, err);
}

fm_status fm_mask_unpack(const fm_context *context, fm_mask *mask, fm_span text, fm_error *err)
{
    uint32_t *numbers = room_for_numbers(mask, text.length + FM_NUMBERS_SLACK);
    if (!numbers)
        return fm_fail_memory(err);
    const size_t count =
        FM_KERNEL_PICK(runs, fm_context_cpu_level(context))->numbers(text.at, text.length, numbers);
    if (count == SIZE_MAX)
        return fm_refuse(err, FM_NOWHERE,
                         "a mask's `counts` is not a COCO run-length string; write it with "
                         "bytes.decode(), not str()");
    return add_up(mask, count, true, err);
}

static size_t count_total(const fm_mask *mask)
{
    const bool ends_inside = mask->count > 0 && mask->at[mask->count - 1].end == pixels_of(mask);
    return 2 * mask->count + !ends_inside;
}

static uint32_t count_at(const fm_mask *mask, size_t index)
{
    const size_t run = index / 2;
    if (index % 2)
        return mask->at[run].end - mask->at[run].start;
    return (run < mask->count ? mask->at[run].start : pixels_of(mask)) -
           (run > 0 ? mask->at[run - 1].end : 0);
}

bool fm_mask_put_counts(const fm_mask *mask, fm_run_lengths *counts)
{
    const size_t total = count_total(mask);
    if (!FM_RESERVE(*counts, counts->count + total))
        return false;
    for (size_t i = 0; i < total; i++)
        counts->at[counts->count++] = count_at(mask, i);
    return true;
}

static char *put_number(char *text, int64_t number)
{
    for (bool more = true; more;) {
        const int digit = (int)(number & FM_DIGIT);
        number = (number - digit) / (FM_DIGIT + 1);
        more = number != (digit & FM_DIGIT_NEGATIVE ? -1 : 0);
        *text++ = (char)('0' + digit + (more ? FM_DIGIT_MORE : 0));
    }
    return text;
}

void fm_mask_pack(const fm_mask *mask, fm_buffer *text)
{
    const size_t total = count_total(mask);
    char *start = fm_buffer_room(text, total * FM_MOST_DIGITS), *end = start;
    if (!start)
        return;
    for (size_t i = 0; i < total; i++) {
        const int64_t before = i >= FIRST_DIFFERENCE ? count_at(mask, i - 2) : 0;
        end = put_number(end, count_at(mask, i) - before);
    }
    fm_buffer_advance(text, (size_t)(end - start));
}
