/* In the packed form each number is a few characters of 6 bits above '0', lowest first: five bits
 * of two's complement, and one that says more follow. From the fourth on, a number is its count's
 * difference from the count two places back, which is the same edge in the column before. */
#include "geometry/counts.h"

#include <inttypes.h>

enum { DIGIT_BITS = 5, DIGIT = 31, NEGATIVE = 16, MORE = 32, CODES = 64, MOST_DIGITS = 7 };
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

/* Follows the `done` pixels with count number `index`; false if the mask cannot hold it. */
static bool add_count(fm_mask *mask, uint32_t *done, size_t index, int64_t count)
{
    if (count < 0 || count > pixels_of(mask) - *done)
        return false;
    if (index % 2)
        fm_mask_add(mask, *done, *done + (uint32_t)count);
    *done += (uint32_t)count;
    return true;
}

fm_status fm_mask_from_counts(fm_mask *mask, const uint32_t *counts, size_t count, fm_error *err)
{
    mask->count = 0;
    FM_TRY(fm_allocated(FM_RESERVE(*mask, count / 2), err));
    uint32_t done = 0;
    for (size_t i = 0; i < count; i++) {
        if (!add_count(mask, &done, i, counts[i]))
            return refuse_sum(mask, err);
    }
    return done == pixels_of(mask) ? FM_OK : refuse_sum(mask, err);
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

bool fm_mask_put_counts(const fm_mask *mask, fm_counts *counts)
{
    const size_t total = count_total(mask);
    if (!FM_RESERVE(*counts, counts->count + total))
        return false;
    for (size_t i = 0; i < total; i++)
        counts->at[counts->count++] = count_at(mask, i);
    return true;
}

/* Takes a number from the text at `*position`; false if none is there. */
static bool take_number(fm_span text, size_t *position, int64_t *number)
{
    *number = 0;
    for (int digits = 0; digits < MOST_DIGITS && *position < text.length; digits++) {
        const unsigned code = (unsigned)(text.at[(*position)++] - '0');
        const int64_t weight = INT64_C(1) << (DIGIT_BITS * digits);
        if (code >= CODES)
            return false;
        *number += (code & DIGIT) * weight;
        if (!(code & MORE)) {
            *number -= code & NEGATIVE ? weight << DIGIT_BITS : 0;
            return true;
        }
    }
    return false;
}

fm_status fm_mask_unpack(const fm_context *context, fm_mask *mask, fm_span text, fm_error *err)
{
    (void)context;
    mask->count = 0;
    FM_TRY(fm_allocated(FM_RESERVE(*mask, text.length / 2), err));
    int64_t last[2] = {0, 0};
    uint32_t done = 0;
    for (size_t position = 0, i = 0; position < text.length; i++) {
        int64_t number;
        if (!take_number(text, &position, &number))
            return fm_refuse(err, FM_NOWHERE,
                             "a mask's `counts` is not a COCO run-length string (at character "
                             "%zu); write it with bytes.decode(), not str()",
                             position);
        last[i % 2] = number + (i >= FIRST_DIFFERENCE ? last[i % 2] : 0);
        if (!add_count(mask, &done, i, last[i % 2]))
            return refuse_sum(mask, err);
    }
    return done == pixels_of(mask) ? FM_OK : refuse_sum(mask, err);
}

static char *put_number(char *text, int64_t number)
{
    for (bool more = true; more;) {
        const int digit = (int)(number & DIGIT);
        number = (number - digit) / (DIGIT + 1);
        more = number != (digit & NEGATIVE ? -1 : 0);
        *text++ = (char)('0' + digit + (more ? MORE : 0));
    }
    return text;
}

void fm_mask_pack(const fm_mask *mask, fm_buffer *text)
{
    const size_t total = count_total(mask);
    char *start = fm_buffer_room(text, total * MOST_DIGITS), *end = start;
    if (!start)
        return;
    for (size_t i = 0; i < total; i++) {
        const int64_t before = i >= FIRST_DIFFERENCE ? count_at(mask, i - 2) : 0;
        end = put_number(end, count_at(mask, i) - before);
    }
    fm_buffer_advance(text, (size_t)(end - start));
}
