#include "kernel/runs.h"

#include <string.h>

enum { BLOCK = FM_NUMBERS_SLACK, BEHIND = 8, PIECE = 32 * BLOCK, CODES = 2 * FM_DIGIT_MORE };

/* Numbers of up to three digits fit 15 bits, so this is none of them. */
enum { LONG_NUMBER = INT16_MIN };

static uint8_t code_of(uint8_t character)
{
    return (uint8_t)(character - '0');
}

static int16_t top_digit(uint8_t code)
{
    return (int16_t)((code & FM_DIGIT) - 2 * (code & FM_DIGIT_NEGATIVE));
}

/* The digits before a number's last are those that say more follow. Sets `*bad` for too many. */
static uint32_t number_ending_at(const uint8_t *last, uint8_t *bad)
{
    uint32_t number = (uint32_t)top_digit(code_of(*last));
    for (int back = 1; code_of(last[-back]) & FM_DIGIT_MORE; back++) {
        if (back == FM_MOST_DIGITS)
            return *bad = 1;
        number = number << FM_DIGIT_BITS | (code_of(last[-back]) & FM_DIGIT);
    }
    return number;
}

/* The same without a branch, or LONG_NUMBER: most are short, and their lengths are unpredictable.
 */
static int16_t short_number_ending_at(const uint8_t *last)
{
    const uint8_t second = code_of(last[-1]), third = code_of(last[-2]);
    const int16_t one = top_digit(code_of(*last));
    const int16_t two = (int16_t)(one * (FM_DIGIT + 1) + (second & FM_DIGIT));
    const int16_t three = (int16_t)(two * (FM_DIGIT + 1) + (third & FM_DIGIT));

    int16_t number = second & FM_DIGIT_MORE ? two : one;
    number = second & third & FM_DIGIT_MORE ? three : number;
    return second & third & code_of(last[-3]) & FM_DIGIT_MORE ? (int16_t)LONG_NUMBER : number;
}

/* Takes every character for the end of a number, then keeps those that are, and gives how many. */
static size_t read_block(const uint8_t *text, uint32_t *restrict numbers, uint8_t *restrict bad)
{
    int16_t ending[BLOCK];
    uint8_t ends[BLOCK], codes = 0;
#pragma GCC unroll 1
    for (int i = 0; i < BLOCK; i++) {
        ending[i] = short_number_ending_at(text + i);
        ends[i] = !(code_of(text[i]) & FM_DIGIT_MORE);
        codes |= code_of(text[i]);
    }
    *bad |= codes >= CODES;

    size_t count = 0;
#pragma GCC unroll 32
    for (int i = 0; i < BLOCK; i++) {
        numbers[count] = (uint32_t)ending[i];
        if (__builtin_expect(ending[i] == LONG_NUMBER, 0))
            numbers[count] = number_ending_at(text + i, bad);
        count += ends[i];
    }
    return count;
}

/* The text is copied between zeros, so that whole blocks can be read and can look back. */
static size_t numbers(const char *text, size_t length, uint32_t *found)
{
    uint8_t padded[BEHIND + PIECE + BLOCK], bad = 0;
    memset(padded, '0', BEHIND);
    size_t count = 0;
    for (size_t done = 0; done < length; done += PIECE) {
        const size_t size = length - done < PIECE ? length - done : PIECE;
        if (done > 0)
            memcpy(padded, text + done - BEHIND, BEHIND);
        memcpy(padded + BEHIND, text + done, size);
        memset(padded + BEHIND + size, '0', BLOCK);
        for (size_t i = 0; i < size; i += BLOCK)
            count += read_block(padded + BEHIND + i, found + count, &bad);
    }
    const bool unfinished = length > 0 && (text[length - 1] - '0') & FM_DIGIT_MORE;
    const size_t zeros = (BLOCK - length % BLOCK) % BLOCK;
    return bad || unfinished ? SIZE_MAX : count - zeros;
}

static fm_run_rows rows(const fm_run *runs, size_t count, uint32_t height)
{
    const double columns_per_pixel = 1.0 / height;
    uint32_t top = height, bottom = 0, area = 0;
    for (size_t i = 0; i < count; i++) {
        /* A division that vectorises. Half a pixel outweighs the reciprocal's rounding. */
        const int32_t x = (int32_t)(((int32_t)runs[i].start + 0.5) * columns_per_pixel);
        const uint32_t first = runs[i].start - (uint32_t)x * height;
        const uint32_t length = runs[i].end - runs[i].start;
        top = first < top ? first : top;
        bottom = first + length > bottom ? first + length : bottom;
        area += length;
    }
    /* A run that goes on into the next column touches both the last row and the first. */
    return bottom > height ? (fm_run_rows){0, height, area} : (fm_run_rows){top, bottom, area};
}

const fm_runs_kernels FM_KERNEL(runs) = {numbers, rows};
