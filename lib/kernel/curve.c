/* Hits and misses alternate at random, so a branch on each row would be mispredicted. Instead 64
 * rows become the bits of a word; the wanted ones are visited, and the others only counted. */
#include "kernel/curve.h"

#include <float.h>

enum { BLOCK = 64 };

/* Gathers one bit of each of 64 bytes. The product moves the low bits of 8 bytes into its top one.
 */
static inline uint64_t bits_of(const uint8_t bytes[BLOCK], unsigned bit)
{
    uint64_t bits = 0;
    for (size_t i = 0; i < BLOCK; i += 8) {
        uint64_t word;
        memcpy(&word, &bytes[i], sizeof word);
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
        word = __builtin_bswap64(word);
#endif
        bits |= ((word >> bit & UINT64_C(0x0101010101010101)) * UINT64_C(0x0102040810204080)) >>
                56 << i;
    }
    return bits;
}

static inline uint32_t bits_below(uint64_t bits, unsigned place)
{
    return (uint32_t)__builtin_popcountll(bits & ((UINT64_C(1) << place) - 1));
}

static void sift(const fm_sort_item *rows, size_t count, const uint8_t *roles, fm_events *events)
{
    fm_events found = {events->position, events->plain, events->outcome, 0, 0};
    for (size_t first = 0; first < count; first += BLOCK) {
        uint8_t role[BLOCK] = {FM_ROLE_ABSENT};
        for (size_t i = 0; i < fm_min(BLOCK, count - first); i++)
            role[i] = roles[rows[first + i].tag];

        const uint64_t plain = bits_of(role, 0);
        for (uint64_t left = bits_of(role, 1); left; left &= left - 1, found.count++) {
            const unsigned i = (unsigned)__builtin_ctzll(left);
            found.position[found.count] = (uint32_t)(first + i);
            found.plain[found.count] = found.all_plain + bits_below(plain, i);
            found.outcome[found.count] = rows[first + i].tag;
        }
        found.all_plain += (uint32_t)__builtin_popcountll(plain);
    }
    *events = found;
}

static void find_hits(const fm_events *all_events, const uint8_t *verdicts, fm_hits *hits)
{
    const fm_events events = *all_events;
    fm_hits found = {hits->event, hits->judged, 0, 0};
    uint32_t all_ignored = 0;
    for (size_t first = 0; first < events.count; first += BLOCK) {
        uint8_t verdict[BLOCK] = {0};
        for (size_t i = 0; i < fm_min(BLOCK, events.count - first); i++)
            verdict[i] = verdicts[events.outcome[first + i]];

        const uint64_t ignored = bits_of(verdict, 1);
        for (uint64_t hit = bits_of(verdict, 0); hit; hit &= hit - 1, found.count++) {
            const unsigned i = (unsigned)__builtin_ctzll(hit);
            const uint32_t event = (uint32_t)(first + i);
            found.event[found.count] = event;
            found.judged[found.count] =
                events.plain[event] + event + 1 - all_ignored - bits_below(ignored, i);
        }
        all_ignored += (uint32_t)__builtin_popcountll(ignored);
    }
    found.all_judged = events.all_plain + (uint32_t)events.count - all_ignored;
    *hits = found;
}

/* The epsilon is COCO's guard against 0 / 0, which shows in the last bit of the first point. */
static void plot_hits(const fm_hits *hits, double truths, double *restrict recall,
                      double *restrict precision)
{
    const uint32_t *judged = hits->judged;
    const size_t count = hits->count;
    for (size_t i = 0; i < count; i++) {
        const double found = (uint32_t)(i + 1);
        recall[i] = found / truths;
        precision[i] = found / (judged[i] + DBL_EPSILON);
    }
}

const fm_curve_kernels FM_KERNEL(curve) = {sift, find_hits, plot_hits};
