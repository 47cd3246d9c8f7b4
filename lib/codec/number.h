/* Numbers from text, whatever the locale. A double has every bit that strtod would give it.
 *
 * A number is an optional sign, digits with an optional point, and an optional exponent: "+1",
 * ".88", "5.", "1e-05". "nan", "inf" and hexadecimal are not numbers, but "1e999" is infinite. */
#ifndef FM_CODEC_NUMBER_H
#define FM_CODEC_NUMBER_H

#include <stdint.h>

#include "base/span.h"

/* Reads the longest number that begins at `at`, and returns its end, or NULL if there is none. No
 * byte from `end` on is read. */
const char *fm_number_scan(const char *at, const char *end, double *value);

/* These are false unless the whole text, which is not trimmed, is one number. */
bool fm_number_parse(fm_span text, double *value);
bool fm_number_parse_with_point(fm_span text, char point, double *value); /* ',' reads "0,5". */

/* Also false unless it is a whole number that fits. "007", "6.0" and "1e3" are. */
bool fm_integer_parse(fm_span text, int64_t *value);

/* False unless the number is whole, and small enough for a double to tell it from its neighbours.
 */
static inline bool fm_integer_of(double number, int64_t *value)
{
    if (!(number > -0x1p53 && number < 0x1p53))
        return false;
    *value = (int64_t)number;
    return (double)*value == number;
}

#endif
