#include "codec/character.h"

#include "base/memory.h"

typedef struct code_range {
    uint32_t first, last;
} code_range;

static const code_range controls[] = {
    {0x0000, 0x001F}, {0x007F, 0x009F}, {0x2028, 0x202E}, {0x2066, 0x2069}, {0xFFFE, 0xFFFF},
};

/* wcwidth() would answer by the program's locale, so the main blocks are listed here. */
static const code_range zero_width[] = {
    {0x0300, 0x036F}, {0x0591, 0x05BD}, {0x064B, 0x065F}, {0x0E31, 0x0E31}, {0x0E34, 0x0E3A},
    {0x0E47, 0x0E4E}, {0x1160, 0x11FF}, {0x1AB0, 0x1AFF}, {0x1DC0, 0x1DFF}, {0x200B, 0x200F},
    {0x20D0, 0x20FF}, {0x3099, 0x309A}, {0xFE00, 0xFE0F}, {0xFE20, 0xFE2F}, {0xFEFF, 0xFEFF},
};

static const code_range double_width[] = {
    {0x1100, 0x115F},   {0x2E80, 0xA4CF},   {0xAC00, 0xD7A3},   {0xF900, 0xFAFF},
    {0xFE30, 0xFE6F},   {0xFF01, 0xFF60},   {0xFFE0, 0xFFE6},   {0x1F300, 0x1F64F},
    {0x1F680, 0x1F6FF}, {0x1F900, 0x1FAFF}, {0x20000, 0x3FFFD},
};

/* The ranges are in rising order. */
static bool within(uint32_t code, const code_range *ranges, size_t count)
{
    for (size_t i = 0; i < count && ranges[i].first <= code; i++)
        if (code <= ranges[i].last)
            return true;
    return false;
}

/* The length of the well-formed sequence that starts the text, or 0. */
static size_t decode(fm_span text, uint32_t *code)
{
    static const uint32_t least_of_length[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text.at;
    *code = bytes[0];
    if (*code < 0x80)
        return 1;

    const size_t length = *code >= 0xF0 ? 4 : *code >= 0xE0 ? 3 : 2;
    if (*code < 0xC0 || *code >= 0xF8 || length > text.length)
        return 0;
    *code &= 0x7Fu >> length;
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xC0) != 0x80)
            return 0;
        *code = *code << 6 | (bytes[i] & 0x3Fu);
    }
    const bool surrogate = *code >= 0xD800 && *code <= 0xDFFF;
    return *code < least_of_length[length] || *code > 0x10FFFF || surrogate ? 0 : length;
}

fm_character fm_character_take(fm_span *rest)
{
    fm_character character = {.bytes.at = rest->at};
    character.bytes.length = decode(*rest, &character.code);
    const size_t taken = fm_max(character.bytes.length, 1);
    *rest = fm_span_after(*rest, taken);
    if (character.bytes.length == 0)
        return (fm_character){FM_REPLACEMENT_CODE, fm_span_of(FM_REPLACEMENT_TEXT)};
    return character;
}

bool fm_is_utf8(fm_span text)
{
    while (text.length > 0) {
        uint32_t code;
        const size_t length = decode(text, &code);
        if (length == 0 || code == 0)
            return false;
        text = fm_span_after(text, length);
    }
    return true;
}

bool fm_character_is_control(uint32_t code)
{
    return within(code, controls, FM_LENGTH(controls));
}

size_t fm_text_width(fm_span text)
{
    size_t width = 0; /* Most text is ASCII, and needs no decoding. */
    while (width < text.length && (unsigned char)text.at[width] < 0x80)
        width++;
    if (width == text.length)
        return width;
    text = (fm_span){text.at + width, text.length - width};
    while (text.length > 0) {
        const uint32_t code = fm_character_take(&text).code;
        if (!within(code, zero_width, FM_LENGTH(zero_width)))
            width += within(code, double_width, FM_LENGTH(double_width)) ? 2 : 1;
    }
    return width;
}
