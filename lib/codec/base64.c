#include "codec/base64.h"

#include "base/memory.h"

enum { DIGIT_BITS = 6, BYTE_BITS = 8 };

static int value_of(char digit)
{
    if (digit >= 'A' && digit <= 'Z')
        return digit - 'A';
    if (digit >= 'a' && digit <= 'z')
        return digit - 'a' + 26;
    if (fm_is_digit(digit))
        return digit - '0' + 52;
    if (digit == '+' || digit == '/')
        return digit == '+' ? 62 : 63;
    return -1;
}

fm_status fm_base64_decode(fm_span text, fm_buffer *bytes, fm_error *err)
{
    fm_buffer_truncate(bytes, 0);
    char *out = fm_buffer_room(bytes, text.length);
    if (!out)
        return fm_fail_memory(err);

    size_t written = 0;
    uint32_t bits = 0;
    unsigned held = 0;
    for (size_t i = 0; i < text.length && text.at[i] != '='; i++) {
        const int value = value_of(text.at[i]);
        if (value < 0 && fm_is_space(text.at[i]))
            continue;
        if (value < 0)
            return fm_refuse(err, FM_NOWHERE, "an embedded picture is not base64; save it again");
        bits = bits << DIGIT_BITS | (uint32_t)value;
        held += DIGIT_BITS;
        if (held >= BYTE_BITS) {
            held -= BYTE_BITS;
            out[written++] = (char)(bits >> held);
        }
    }
    fm_buffer_advance(bytes, written);
    return FM_OK;
}

void fm_base64_encode(fm_span bytes, fm_buffer *out)
{
    static const char DIGITS[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t i = 0; i < bytes.length; i += 3) {
        const size_t taken = fm_min(3, bytes.length - i);
        uint32_t bits = 0;
        for (size_t j = 0; j < taken; j++)
            bits |= (uint32_t)(unsigned char)bytes.at[i + j] << (16 - 8 * j);
        char group[] = "====";
        for (size_t j = 0; j <= taken; j++)
            group[j] = DIGITS[bits >> (18 - 6 * j) & 63];
        fm_buffer_put(out, group);
    }
}
