/* Comparing many bytes at once, for the kernels that read text. A lane holds as many bytes as one
 * compare takes, and fm_lane_bits() gives a bit for each that came out true. */
#ifndef FM_KERNEL_LANE_H
#define FM_KERNEL_LANE_H

#include "base/digits.h"

#if defined(FM_KERNEL_SCALAR) || !(defined(__SSE2__) || defined(__aarch64__))
typedef signed char fm_lane;

FM_INLINE uint64_t fm_lane_bits(int truth)
{
    return (uint64_t)truth;
}
#elif defined(__AVX2__)
#include <immintrin.h>
typedef signed char fm_lane __attribute__((vector_size(32)));

FM_INLINE uint64_t fm_lane_bits(fm_lane truths)
{
    return (uint32_t)_mm256_movemask_epi8((__m256i)truths);
}
#elif defined(__SSE2__)
#include <emmintrin.h>
typedef signed char fm_lane __attribute__((vector_size(16)));

FM_INLINE uint64_t fm_lane_bits(fm_lane truths)
{
    return (uint32_t)_mm_movemask_epi8((__m128i)truths);
}
#else
#include <arm_neon.h>
typedef signed char fm_lane __attribute__((vector_size(16)));

FM_INLINE uint64_t fm_lane_bits(fm_lane truths)
{
    const uint8x16_t weights = {1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128};
    const uint8x16_t bits = vandq_u8((uint8x16_t)truths, weights);
    return vaddv_u8(vget_low_u8(bits)) | (uint64_t)vaddv_u8(vget_high_u8(bits)) << 8;
}
#endif

FM_INLINE fm_lane fm_lane_at(const char *at)
{
    fm_lane bytes;
    memcpy(&bytes, at, sizeof bytes);
    return bytes;
}

#endif
