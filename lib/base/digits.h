/* Decimal digits, eight at a time, and the double nearest to them. */
#ifndef FM_BASE_DIGITS_H
#define FM_BASE_DIGITS_H

#include <stdint.h>

#include "base/span.h"

#define FM_INLINE static inline __attribute__((always_inline))
#define FM_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define FM_EVERY_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))

enum {
    FM_WORD_BYTES = 8,
    FM_WORD_DIGITS = 19, /* So many always fit a uint64_t. */
    FM_LEAST_POWER = -48,
    FM_MOST_POWER = 23,
    FM_PLAIN_REACH = 40 /* How far the `plain` calls may read. */
};

/* 10^0 to 10^19. */
extern const uint64_t fm_powers_of_ten[FM_WORD_DIGITS + 1] __attribute__((visibility("hidden")));

/* The top 64 bits, rounded down, of each power of ten from FM_LEAST_POWER to FM_MOST_POWER. */
extern const uint64_t fm_power_significands[FM_MOST_POWER - FM_LEAST_POWER + 1]
    __attribute__((visibility("hidden")));

/* Eight bytes, the first of them lowest. */
FM_INLINE uint64_t fm_word_at(const char *at)
{
    uint64_t word;
    memcpy(&word, at, sizeof word);
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    word = __builtin_bswap64(word);
#endif
    return word;
}

/* The value of eight digits, one to a byte: neighbours merge into pairs, fours and the whole. */
FM_INLINE uint64_t fm_digits_value(uint64_t digits)
{
    const uint64_t pairs = (digits * (10 << 8 | 1) >> 8) & UINT64_C(0x00ff00ff00ff00ff);
    const uint64_t fours = (pairs * (100 << 16 | 1) >> 16) & UINT64_C(0x0000ffff0000ffff);
    return fours * (UINT64_C(10000) << 32 | 1) >> 32;
}

/* Appends the digits among the next eight bytes to `*value`, and returns how many there are. It
 * has no branch on their number, which in coordinates is too random to predict. */
FM_INLINE unsigned fm_digits_take(const char *at, uint64_t *value)
{
    const uint64_t digits = fm_word_at(at) ^ FM_EVERY_BYTE('0');
    const uint64_t others = ((digits + FM_EVERY_BYTE(0x80 - 10)) | digits) & FM_EVERY_BYTE(0x80);
    if (!others) {
        *value = *value * 100000000 + fm_digits_value(digits);
        return FM_WORD_BYTES;
    }
    const unsigned flag_bit = (unsigned)__builtin_ctzll(others);
    const unsigned count = flag_bit / 8;
    *value = *value * fm_powers_of_ten[count] + fm_digits_value(digits << 8 << (63 - flag_bit));
    return count;
}

/* Up to 15 digits and their power of ten are exact, so dividing rounds once (Clinger, 1990). */
FM_INLINE double fm_digits_divide(uint64_t digits, size_t places)
{
    return (double)(int64_t)digits / (double)(int64_t)fm_powers_of_ten[places];
}

/* The double nearest to digits x 10^power, after Lemire, "Number parsing at a gigabyte per second"
 * (2021). The product with a truncated power is too low by less than two in its last place, so it
 * rounds as the true one does unless it lies next to a half: then the answer is false. */
FM_INLINE bool fm_digits_round(uint64_t digits, int power, double *value)
{
    enum { SPARE_BITS = 11, HALF = 1 << (SPARE_BITS - 1), BIAS = 1023, LOG2_TEN_Q16 = 217706 };
    __extension__ typedef unsigned __int128 wide;

    const int zeros = __builtin_clzll(digits | 1);
    const wide product = (wide)(digits << zeros) * fm_power_significands[power - FM_LEAST_POWER];
    const int short_by = (int)(~(uint64_t)(product >> 64) >> 63);
    const uint64_t top = (uint64_t)(product >> 64) << short_by;
    const uint64_t spare = top & (2 * HALF - 1);
    if (spare - (HALF - 2) <= 2 || digits == 0)
        return false;

    /* The significand's leading one adds the last 1 to the exponent, and a carry one more. */
    const int exponent = (power * LOG2_TEN_Q16 >> 16) + 63 - zeros - short_by + BIAS;
    const uint64_t bits = ((uint64_t)exponent << 52) + (top >> SPARE_BITS) + (spare >= HALF);
    memcpy(value, &bits, sizeof bits);
    return true;
}

/* Reads up to 15 digits. Returns their end, or NULL if there are none or may be more. */
FM_INLINE const char *fm_plain_integer(const char *at, int64_t *value)
{
    uint64_t digits = 0;
    unsigned count = fm_digits_take(at, &digits);
    if (count == FM_WORD_BYTES)
        count += fm_digits_take(at + FM_WORD_BYTES, &digits);
    *value = (int64_t)digits;
    return count - 1 < 2 * FM_WORD_BYTES - 1 ? at + count : NULL;
}

/* Reads the usual kind of number, "123" or "123.456" with no sign or exponent, and returns its
 * end. NULL means that it needs fm_number_scan(). */
FM_INLINE const char *fm_plain_number(const char *at, double *value)
{
    uint64_t digits = 0;
    const unsigned whole = fm_digits_take(at, &digits);
    if (whole - 1 >= FM_WORD_BYTES - 1)
        return NULL;
    const unsigned significant = digits ? whole : 0;

    unsigned places = 0;
    at += whole;
    if (*at == '.') {
        places = fm_digits_take(++at, &digits);
        if (places == FM_WORD_BYTES)
            places += fm_digits_take(at + FM_WORD_BYTES, &digits);
        if (places == 2 * FM_WORD_BYTES)
            places += fm_digits_take(at + places, &digits);
        if (places == 0 || significant + places > FM_WORD_DIGITS)
            return NULL;
        at += places;
    }
    if ((*at | ('a' - 'A')) == 'e')
        return NULL;
    if (places >= FM_WORD_BYTES)
        return fm_digits_round(digits, -(int)places, value) ? at : NULL;
    *value = fm_digits_divide(digits, places);
    return at;
}

#endif
