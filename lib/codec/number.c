#include "codec/number.h"

#include <stdlib.h>

#include "base/digits.h"
#include "base/format.h"

enum {
    /* No half-way point between doubles has more digits; later ones only tell above from on it. */
    DECIDING_DIGITS = 768,
    EXPONENT_CEILING = 1000000000
};

/* A number taken apart: the digits of `whole` and `fraction`, as one integer, times 10^power. */
typedef struct decimal {
    bool negative;
    fm_span whole, fraction;
    int64_t power;
} decimal;

static fm_span digits_at(const char *at, const char *end)
{
    const char *past = at;
    while (past < end && fm_is_digit(*past))
        past++;
    return (fm_span){at, (size_t)(past - at)};
}

static const char *take_sign(const char *at, const char *end, bool *negative)
{
    *negative = at < end && *at == '-';
    return *negative || (at < end && *at == '+') ? at + 1 : at;
}

static const char *take_exponent(const char *at, const char *end, int64_t *power)
{
    if (at == end || fm_lower(*at) != 'e')
        return at;
    bool negative;
    const fm_span digits = digits_at(take_sign(at + 1, end, &negative), end);
    int64_t exponent = 0;
    for (size_t i = 0; i < digits.length && exponent < EXPONENT_CEILING; i++)
        exponent = exponent * 10 + (digits.at[i] - '0');
    *power += negative ? -exponent : exponent;
    return digits.length ? digits.at + digits.length : at;
}

static const char *take_decimal(const char *at, const char *end, char point, decimal *number)
{
    number->whole = digits_at(take_sign(at, end, &number->negative), end);
    at = number->whole.at + number->whole.length;
    number->fraction = at < end && *at == point ? digits_at(at + 1, end) : (fm_span){at, 0};
    number->power = -(int64_t)number->fraction.length;
    if (number->whole.length + number->fraction.length == 0)
        return NULL;
    return take_exponent(number->fraction.at + number->fraction.length, end, &number->power);
}

static char digit_of(const decimal *number, size_t i)
{
    const size_t whole = number->whole.length;
    return *(i < whole ? number->whole.at + i : number->fraction.at + (i - whole));
}

/* Narrows `*first` and `*past` to the digits between the outer zeros; returns their power of ten.
 */
static int64_t find_significant(const decimal *number, size_t *first, size_t *past)
{
    const size_t count = number->whole.length + number->fraction.length;
    *first = 0;
    *past = count;
    while (*first < *past && digit_of(number, *first) == '0')
        ++*first;
    while (*first < *past && digit_of(number, *past - 1) == '0')
        --*past;
    return number->power + (int64_t)(count - *past);
}

static uint64_t value_of_digits(const decimal *number, size_t first, size_t past)
{
    uint64_t value = 0;
    for (size_t i = first; i < past; i++)
        value = value * 10 + (uint64_t)(digit_of(number, i) - '0');
    return value;
}

static double round_by_strtod(const decimal *number, size_t first, size_t past, int64_t power)
{
    char text[DECIDING_DIGITS + 32];
    size_t length = 0;
    for (; first < past && length < DECIDING_DIGITS; first++)
        text[length++] = digit_of(number, first);
    if (first < past) {
        text[length++] = '1';
        power += (int64_t)(past - first) - 1;
    }
    fm_snprintf(text + length, sizeof text - length, "e%lld", (long long)power);
    return strtod_l(text, NULL, fm_c_locale());
}

static double magnitude_of(const decimal *number)
{
    size_t first, past;
    const int64_t power = find_significant(number, &first, &past);
    if (first == past)
        return 0;
    double value;
    if (past - first <= FM_WORD_DIGITS && power >= FM_LEAST_POWER && power <= FM_MOST_POWER &&
        fm_digits_round(value_of_digits(number, first, past), (int)power, &value))
        return value;
    return round_by_strtod(number, first, past, power);
}

static const char *scan_any(const char *at, const char *end, char point, double *value)
{
    decimal number;
    const char *past = take_decimal(at, end, point, &number);
    if (past)
        *value = number.negative ? -magnitude_of(&number) : magnitude_of(&number);
    return past;
}

/* Near the end of the text, reads a padded copy. */
static const char *scan_plain(const char *at, const char *end, double *value)
{
    if (end - at >= FM_PLAIN_REACH)
        return fm_plain_number(at, value);
    char padded[FM_PLAIN_REACH] = {0};
    memcpy(padded, at, (size_t)(end - at));
    const char *past = fm_plain_number(padded, value);
    return past ? at + (past - padded) : NULL;
}

const char *fm_number_scan(const char *at, const char *end, double *value)
{
    const char *past = scan_plain(at, end, value);
    return past ? past : scan_any(at, end, '.', value);
}

bool fm_number_parse(fm_span text, double *value)
{
    const char *end = text.at + text.length;
    return text.length > 0 && fm_number_scan(text.at, end, value) == end;
}

bool fm_number_parse_with_point(fm_span text, char point, double *value)
{
    const char *end = text.at + text.length;
    return text.length > 0 && scan_any(text.at, end, point, value) == end;
}

bool fm_integer_parse(fm_span text, int64_t *value)
{
    decimal number;
    const char *end = text.at + text.length;
    if (text.length == 0 || take_decimal(text.at, end, '.', &number) != end)
        return false;

    size_t first, past;
    const int64_t power = find_significant(&number, &first, &past);
    uint64_t magnitude = 0;
    if (first < past) {
        if (power < 0 || (int64_t)(past - first) + power > FM_WORD_DIGITS)
            return false;
        magnitude = value_of_digits(&number, first, past) * fm_powers_of_ten[power];
    }
    if (magnitude > (uint64_t)INT64_MAX + number.negative)
        return false;
    *value = (int64_t)(number.negative ? 0 - magnitude : magnitude);
    return true;
}
