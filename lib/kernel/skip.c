#include "kernel/skip.h"

#include <string.h>

#if defined(__SSE2__)
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

/* Square brackets differ from braces in this bit alone. */
enum { BRACE_BIT = '{' - '[' };

#define IS_MARK(bytes)                                                       \
    (((bytes) == '"') | ((bytes) == '\\') | (((bytes) | BRACE_BIT) == '{') | \
     (((bytes) | BRACE_BIT) == '}'))

/* `lane` holds as many bytes as one compare takes, and bits_of() gives a bit for each true one. */
#if defined(FM_KERNEL_SCALAR) || !(defined(__SSE2__) || defined(__aarch64__))
typedef signed char lane;

static uint64_t bits_of(int truth)
{
    return (uint64_t)truth;
}
#elif defined(__AVX2__)
typedef signed char lane __attribute__((vector_size(32)));

static uint64_t bits_of(lane truths)
{
    return (uint32_t)_mm256_movemask_epi8((__m256i)truths);
}
#elif defined(__SSE2__)
typedef signed char lane __attribute__((vector_size(16)));

static uint64_t bits_of(lane truths)
{
    return (uint32_t)_mm_movemask_epi8((__m128i)truths);
}
#else
typedef signed char lane __attribute__((vector_size(16)));

static uint64_t bits_of(lane truths)
{
    const uint8x16_t weights = {1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128};
    const uint8x16_t bits = vandq_u8((uint8x16_t)truths, weights);
    return vaddv_u8(vget_low_u8(bits)) | (uint64_t)vaddv_u8(vget_high_u8(bits)) << 8;
}
#endif

/* A bit for each quote, backslash and bracket of a block. */
static uint64_t marks_of(const char *block)
{
    uint64_t marks = 0;
    for (size_t i = 0; i < FM_SKIP_BLOCK; i += sizeof(lane)) {
        lane bytes;
        memcpy(&bytes, block + i, sizeof bytes);
        marks |= bits_of(IS_MARK(bytes)) << i;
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
