#include "kernel/skip.h"

#include "kernel/lane.h"

/* Square brackets differ from braces in this bit alone. */
enum { BRACE_BIT = '{' - '[' };

/* A bit for each quote, backslash and bracket of a block. */
static uint64_t marks_of(const char *block)
{
    uint64_t marks = 0;
    for (size_t i = 0; i < FM_SKIP_BLOCK; i += sizeof(fm_lane)) {
        const fm_lane bytes = fm_lane_at(block + i), folded = bytes | BRACE_BIT;
        marks |= fm_lane_bits((bytes == '"') | (bytes == '\\') | (folded == '{') | (folded == '}'))
                 << i;
    }
    return marks;
}

/* Whether the value ends with this quote or bracket. */
static bool ends_at(fm_skip *skip, char mark)
{
    if (mark == '"') {
        skip->in_string = !skip->in_string;
    } else if (!skip->in_string && (mark | BRACE_BIT) == '{') {
        skip->depth++;
        skip->deepest = skip->depth > skip->deepest ? skip->depth : skip->deepest;
    } else if (!skip->in_string) {
        skip->depth--;
    }
    return skip->depth == 0 && !skip->in_string;
}

static const char *skip_value(const char *bytes, size_t length, fm_skip *carried)
{
    fm_skip skip = *carried;
    size_t escaped = skip.escaped ? 0 : SIZE_MAX;
    for (size_t block = 0; block < length; block += FM_SKIP_BLOCK) {
        for (uint64_t marks = marks_of(bytes + block); marks; marks &= marks - 1) {
            const size_t i = block + (size_t)__builtin_ctzll(marks);
            if (i == escaped)
                continue;
            if (bytes[i] == '\\') {
                escaped = i + 1;
            } else if (ends_at(&skip, bytes[i])) {
                *carried = skip;
                return bytes + i + 1;
            }
        }
    }
    skip.escaped = escaped == length;
    *carried = skip;
    return NULL;
}

const fm_skip_kernels FM_KERNEL(skip) = {skip_value};
