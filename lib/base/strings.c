#include "base/strings.h"

uint64_t fm_hash_text(uint64_t hash, fm_span text)
{
    hash = fm_mix(hash + text.length + 1);
    size_t at = 0;
    for (; at + sizeof hash <= text.length; at += sizeof hash) {
        uint64_t word;
        memcpy(&word, text.at + at, sizeof word);
        hash = fm_mix(hash ^ word);
    }
    uint64_t tail = 0;
    for (; at < text.length; at++)
        tail = tail << 8 | (unsigned char)text.at[at];
    return fm_mix(hash ^ tail);
}

/* Strings whose hashes collide take the following keys; `*key` ends at the string's, or a free one.
 */
static uint32_t search(const fm_strings *strings, fm_span text, uint64_t *key)
{
    if (text.length == 0)
        return FM_NO_TEXT;
    for (*key = fm_hash_text(0, text);; ++*key) {
        const uint32_t number = fm_map_get(&strings->by_hash, *key);
        if (number == FM_NONE || fm_span_equal(fm_strings_span(strings, number), text))
            return number;
    }
}

uint32_t fm_strings_find(const fm_strings *strings, fm_span text)
{
    uint64_t key;
    return search(strings, text, &key);
}

uint32_t fm_strings_add(fm_strings *strings, fm_span text)
{
    uint64_t key = 0;
    const uint32_t known = search(strings, text, &key);
    if (known != FM_NONE)
        return known;

    const size_t number = strings->ends.count + 1;
    const size_t end = strings->bytes.count + text.length + 1;
    if (number >= FM_NONE || !FM_RESERVE(strings->bytes, end) ||
        !FM_RESERVE(strings->ends, number) || !fm_map_put(&strings->by_hash, key, (uint32_t)number))
        return FM_NONE;

    memcpy(strings->bytes.at + strings->bytes.count, text.at, text.length);
    strings->bytes.at[end - 1] = '\0';
    strings->bytes.count = end;
    strings->ends.at[strings->ends.count++] = end;
    return (uint32_t)number;
}

void fm_strings_release(fm_strings *strings)
{
    fm_free(strings->bytes.at);
    fm_free(strings->ends.at);
    fm_map_release(&strings->by_hash);
    *strings = (fm_strings){0};
}
