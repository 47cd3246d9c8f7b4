/* Seeded chance, from POSIX's generator, which gives the same numbers on every system. */
#ifndef DEMO_DICE_H
#define DEMO_DICE_H

#include <math.h>
#include <stdint.h>
#include <stdlib.h>

typedef struct dice {
    unsigned short state[3];
} dice;

/* Each stream of a seed has numbers of its own. */
static inline dice dice_of(uint64_t seed, uint64_t stream)
{
    uint64_t word = seed;
    for (int round = 0; round < 4; round++) {
        word = (word + stream + 1) * UINT64_C(6364136223846793005);
        word ^= word >> 29;
    }
    return (dice){
        {(unsigned short)word, (unsigned short)(word >> 16), (unsigned short)(word >> 32)}};
}

static inline double uniform(dice *chance, double low, double high)
{
    return low + (high - low) * erand48(chance->state);
}

/* Box and Muller's transform. */
static inline double normal(dice *chance, double deviation)
{
    const double length = sqrt(-2 * log(1 - uniform(chance, 0, 1)));
    return deviation * length * cos(uniform(chance, 0, 2 * M_PI));
}

static inline double clamp(double value, double low, double high)
{
    return value < low ? low : value > high ? high : value;
}

#endif
