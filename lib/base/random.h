/* Seeded random numbers: SplitMix64 (Steele, Lea and Flood, 2014), the same on every platform. */
#ifndef FM_BASE_RANDOM_H
#define FM_BASE_RANDOM_H

#include <stddef.h>
#include <stdint.h>

typedef struct fm_random {
    uint64_t state;
} fm_random;

/* Scrambles the bits of a word, one to one. Also serves as a hash. */
static inline uint64_t fm_mix(uint64_t word)
{
    word = (word ^ (word >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    word = (word ^ (word >> 27)) * UINT64_C(0x94d049bb133111eb);
    return word ^ (word >> 31);
}

/* Streams of one seed are independent, so that each parallel task can have its own. */
static inline fm_random fm_random_start(uint64_t seed, uint64_t stream)
{
    return (fm_random){fm_mix(fm_mix(seed + 1) ^ stream)};
}

static inline uint64_t fm_random_next(fm_random *random)
{
    return fm_mix(random->state += UINT64_C(0x9e3779b97f4a7c15));
}

/* In [0, 1). */
static inline double fm_random_unit(fm_random *random)
{
    return (double)(fm_random_next(random) >> 11) * 0x1p-53;
}

/* In [0, bound): the top of a 96-bit product, which is uniform to within 2^-32. */
static inline uint32_t fm_random_below(fm_random *random, uint32_t bound)
{
    const uint64_t word = fm_random_next(random);
    return (uint32_t)(((word >> 32) * bound + (((word & UINT32_MAX) * bound) >> 32)) >> 32);
}

static inline void fm_random_shuffle(fm_random *random, uint32_t *items, uint32_t count)
{
    for (uint32_t left = count; left > 1; left--) {
        const uint32_t chosen = fm_random_below(random, left);
        const uint32_t item = items[chosen];
        items[chosen] = items[left - 1];
        items[left - 1] = item;
    }
}

#endif
