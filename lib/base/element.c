#include "base/element.h"

#include <math.h>

#include "base/memory.h"

size_t fm_type_size(fm_type type)
{
    static const uint8_t SIZES[] = {
        [FM_FLOAT64] = 8, [FM_FLOAT32] = 4, [FM_FLOAT16] = 2, [FM_INT64] = 8,
        [FM_INT32] = 4,   [FM_INT16] = 2,   [FM_INT8] = 1,    [FM_UINT64] = 8,
        [FM_UINT32] = 4,  [FM_UINT16] = 2,  [FM_UINT8] = 1,   [FM_BOOL] = 1,
    };
    return (size_t)type < FM_LENGTH(SIZES) ? SIZES[type] : 0;
}

/* IEEE 754 binary16: a sign, 5 bits of exponent and 10 of fraction. */
static double value_of_half(unsigned bits)
{
    enum { SIGN = 0x8000, FRACTION_BITS = 10, ONE = 1 << FRACTION_BITS, TOP_EXPONENT = 31 };
    const unsigned exponent = bits >> FRACTION_BITS & TOP_EXPONENT, fraction = bits % ONE;

    double value = fraction * 0x1p-24;
    if (exponent == TOP_EXPONENT)
        value = fraction ? NAN : INFINITY;
    else if (exponent > 0)
        value = (ONE + fraction) * 0x1p-25 * (1u << exponent);
    return bits & SIGN ? -value : value;
}

double fm_element(fm_type type, const void *elements, size_t index)
{
    switch (type) {
    case FM_FLOAT64:
        return ((const double *)elements)[index];
    case FM_FLOAT32:
        return ((const float *)elements)[index];
    case FM_FLOAT16:
        return value_of_half(((const uint16_t *)elements)[index]);
    case FM_INT64:
        return (double)((const int64_t *)elements)[index];
    case FM_INT32:
        return ((const int32_t *)elements)[index];
    case FM_INT16:
        return ((const int16_t *)elements)[index];
    case FM_INT8:
        return ((const int8_t *)elements)[index];
    case FM_UINT64:
        return (double)((const uint64_t *)elements)[index];
    case FM_UINT32:
        return ((const uint32_t *)elements)[index];
    case FM_UINT16:
        return ((const uint16_t *)elements)[index];
    case FM_UINT8:
        return ((const uint8_t *)elements)[index];
    case FM_BOOL:
        return ((const uint8_t *)elements)[index] != 0;
    }
    return NAN;
}
