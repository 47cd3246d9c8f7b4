#include "kernel/pattern.h"

#include "kernel/lane.h"
#include "kernel/skip.h"

enum { BLOCK = FM_PATTERN_LITERAL, LONGEST_TEXT = 4096 };

FM_INLINE bool has_literal(const char *at, const fm_step *step)
{
    uint64_t equal = 0;
    for (size_t i = 0; i < BLOCK; i += sizeof(fm_lane))
        equal |= fm_lane_bits(fm_lane_at(at + i) == fm_lane_at(step->literal + i)) << i;
    return (~(uint32_t)equal & step->mask) == 0;
}

#if defined(__SSE2__) && !defined(FM_KERNEL_SCALAR)

enum { VECTOR_DIGITS = 16 };

typedef unsigned char unsigned_lane __attribute__((vector_size(sizeof(fm_lane))));

/* A bit for each byte of a block that is no digit, and for all that follow it. */
FM_INLINE uint64_t non_digits(const char *at)
{
    uint64_t digits = 0;
    for (size_t i = 0; i < BLOCK; i += sizeof(fm_lane)) {
        /* The sum wraps, and puts the digits at the top of the signed range. */
        const fm_lane raised = (fm_lane)((unsigned_lane)fm_lane_at(at + i) + (INT8_MAX - '9'));
        digits |= fm_lane_bits(raised > INT8_MAX - 10) << i;
    }
    return ~digits;
}

/* The `count` digits that end at `end`, merged into four numbers of four digits. */
FM_INLINE __m128i fours_before(const char *end, size_t count)
{
    static const char KEEP[2 * VECTOR_DIGITS] = {0,  0,  0,  0,  0,  0,  0,  0,  0,  0,  0,
                                                 0,  0,  0,  0,  0,  15, 15, 15, 15, 15, 15,
                                                 15, 15, 15, 15, 15, 15, 15, 15, 15, 15};
    const __m128i digits = _mm_and_si128(_mm_loadu_si128((const void *)(end - VECTOR_DIGITS)),
                                         _mm_loadu_si128((const void *)(KEEP + count)));
#ifdef __AVX2__
    const __m128i pairs = _mm_maddubs_epi16(digits, _mm_set1_epi16(1 << 8 | 10));
#else
    const __m128i pairs = _mm_srli_epi16(_mm_mullo_epi16(digits, _mm_set1_epi16(10 << 8 | 1)), 8);
#endif
    return _mm_madd_epi16(pairs, _mm_set1_epi32(1 << 16 | 100));
}

/* Up to 8 digits that end at `high_end`, followed by up to 16 that end at `low_end`. */
FM_INLINE uint64_t value_of(const char *high_end, size_t high, const char *low_end, size_t low)
{
    const __m128i fours = _mm_packs_epi32(fours_before(low_end, low), fours_before(high_end, high));
    const __m128i eights = _mm_madd_epi16(fours, _mm_set1_epi32(1 << 16 | 10000));
    const uint64_t lows = (uint64_t)_mm_cvtsi128_si64(eights);
    const uint64_t highs = (uint32_t)_mm_cvtsi128_si32(_mm_shuffle_epi32(eights, 3));
    return highs * fm_powers_of_ten[low] + (lows & UINT32_MAX) * 100000000 + (lows >> 32);
}

/* As fm_plain_number(), but it may read before the number, and does not look for an exponent. */
FM_INLINE const char *read_magnitude(const char *at, double *value)
{
    const uint64_t stops = non_digits(at);
    const size_t whole = (size_t)__builtin_ctzll(stops);
    if (whole - 1 >= FM_WORD_BYTES - 1)
        return NULL;
    if (at[whole] != '.') {
        *value = (double)(int64_t)value_of(at + whole, 0, at + whole, whole);
        return at + whole;
    }

    const size_t length = (size_t)__builtin_ctzll(stops & (stops - 1));
    const size_t places = length - whole - 1;
    const char *end = at + length;
    if (places - 1 < FM_WORD_BYTES - 1) {
        *value = fm_digits_divide(value_of(at + whole, whole, end, places), places);
        return end;
    }

    /* Scores below 0.1 have more places than a vector holds, but nothing before the point. */
    const bool spills = places > VECTOR_DIGITS;
    const size_t low = spills ? VECTOR_DIGITS : places, high = spills ? places - low : whole;
    if (places == 0 || high + low > FM_WORD_DIGITS || (spills & ((whole != 1) | (*at != '0'))))
        return NULL;
    const uint64_t digits = value_of(spills ? end - low : at + whole, high, end, low);
    return fm_digits_round(digits, -(int)places, value) ? end : NULL;
}
#else
#define read_magnitude fm_plain_number
#endif

FM_INLINE const char *read_number(const char *at, double *value)
{
    if (FM_LIKELY(*at != '-'))
        return read_magnitude(at, value);
    double magnitude = 0;
    at = read_magnitude(at + 1, &magnitude);
    *value = -magnitude;
    return at;
}

FM_INLINE const char *read_text(const char *text, const char *at, fm_cell *cell)
{
    for (size_t i = 0; i < LONGEST_TEXT; i += sizeof(fm_lane)) {
        const fm_lane bytes = fm_lane_at(at + i);
        const uint64_t stops = fm_lane_bits((bytes == '"') | (bytes == '\\') | (bytes < ' '));
        if (stops) {
            cell->text.start = (uint32_t)(at - text);
            cell->text.length = (uint32_t)(i + (size_t)__builtin_ctzll(stops));
            return at + cell->text.length;
        }
    }
    return NULL;
}

static const char *skip(const char *at, const char *end, size_t deepest)
{
    fm_skip state = {0};
    if (*at != '"' && *at != '[' && *at != '{')
        return NULL;
    at = FM_KERNEL(skip).value(at, (size_t)(end - at), &state);
    return state.deepest <= deepest ? at : NULL;
}

/* Each value is followed by a literal, which proves that it was read to its end. */
FM_INLINE const char *read_row(const fm_pattern *pattern, const char *text, const char *at,
                               const char *end, fm_cell *cell)
{
    const fm_step *last = &pattern->steps[pattern->count - 1];
    for (const fm_step *step = pattern->steps; at && has_literal(at, step); step++, cell++) {
        at += step->length;
        if (step->kind == FM_STEP_NUMBER)
            at = read_number(at, &cell->number);
        else if (step->kind == FM_STEP_INTEGER)
            at = fm_plain_integer(at, &cell->integer);
        else if (step == last)
            return at;
        else if (step->kind == FM_STEP_TEXT)
            at = read_text(text, at, cell);
        else if (step->kind == FM_STEP_SKIP)
            at = skip(at, end, pattern->deepest);
    }
    return NULL;
}

static size_t read_rows(const fm_pattern *pattern, const char *text, const char *last_start,
                        const char *end, fm_pattern_row *rows)
{
    size_t count = 0;
    for (const char *at = text; count < FM_PATTERN_ROWS && at <= last_start; count++) {
        at = rows[count].end = read_row(pattern, text, at, end, rows[count].cells);
        if (!at)
            break;
    }
    return count;
}

static size_t read_numbers(const char **text, double *numbers, size_t most)
{
    const char *at = *text;
    size_t count = 0;
    for (; count < most; count++) {
        const char *past = read_number(at, &numbers[count]);
        if (!past || *past != ',')
            break;
        at = past + 1;
        if (*at == ' ')
            at++;
    }
    *text = at;
    return count;
}

const fm_pattern_kernels FM_KERNEL(pattern) = {read_rows, read_numbers};
