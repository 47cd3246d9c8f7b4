#include "kernel/blur.h"

#if defined(FM_KERNEL_SCALAR)
enum { VECTOR_BYTES = 8 };
#elif defined(__AVX512F__)
enum { VECTOR_BYTES = 64 };
#elif defined(__AVX2__)
enum { VECTOR_BYTES = 32 };
#else
enum { VECTOR_BYTES = 16 };
#endif

/* Spelt out, because GCC would otherwise vectorise across the taps, at a quarter of the speed. */
typedef double doubles __attribute__((vector_size(VECTOR_BYTES)));

static inline doubles load(const double *values)
{
    doubles vector;
    memcpy(&vector, values, sizeof vector);
    return vector;
}

enum { DOUBLES = sizeof(doubles) / sizeof(double), MOST_VECTORS = 4 };

static inline void blur_vectors(const fm_taps *taps, const double *before, size_t step,
                                size_t vectors, double *out)
{
    const size_t radius = taps->radius;
    const double *after = before + 2 * radius * step;
    doubles sum[MOST_VECTORS];
    for (size_t i = 0; i < vectors; i++)
        sum[i] = load(before + radius * step + i * DOUBLES) * taps->exact[radius];
    for (size_t tap = 0; tap < radius; tap++, before += step, after -= step)
        for (size_t i = 0; i < vectors; i++)
            sum[i] += (load(before + i * DOUBLES) + load(after + i * DOUBLES)) * taps->exact[tap];
    for (size_t i = 0; i < vectors; i++)
        memcpy(out + i * DOUBLES, &sum[i], sizeof sum[i]);
}

static void blur_exact(const fm_taps *taps, const double *restrict in, size_t step, size_t count,
                       double *restrict out)
{
    size_t start = 0;
    for (; start + MOST_VECTORS * DOUBLES <= count; start += MOST_VECTORS * DOUBLES)
        blur_vectors(taps, in + start, step, MOST_VECTORS, out + start);
    for (; start < count; start += DOUBLES)
        blur_vectors(taps, in + start, step, 1, out + start);
}

static inline uint16_t weigh(uint16_t level, uint16_t weight)
{
    return (uint16_t)((uint32_t)level * weight >> 16);
}

enum { PAIRS_A_PASS = 4 };

/* Adds the pairs of taps from `nearest` on; the first pass starts from the middle tap instead. With
 * a fixed number of pairs this is one plain loop. Those past the radius weigh nothing. */
static inline void add_pairs(const fm_taps *taps, const uint16_t *restrict middle, size_t step,
                             size_t nearest, size_t count, uint16_t *restrict out)
{
    const uint16_t *before[PAIRS_A_PASS], *after[PAIRS_A_PASS];
    uint16_t weights[PAIRS_A_PASS];
    for (size_t pair = 0; pair < PAIRS_A_PASS; pair++) {
        const size_t distance = nearest + pair <= taps->radius ? nearest + pair : 0;
        before[pair] = middle - distance * step;
        after[pair] = middle + distance * step;
        weights[pair] = distance ? taps->fixed[taps->radius + distance] : 0;
    }
    const uint16_t middle_weight = taps->fixed[taps->radius];
    for (size_t i = 0; i < count; i++) {
        uint16_t sum = nearest == 1 ? weigh(middle[i], middle_weight) : out[i];
        for (size_t pair = 0; pair < PAIRS_A_PASS; pair++)
            sum += weigh((uint16_t)(before[pair][i] + after[pair][i]), weights[pair]);
        out[i] = sum;
    }
}

static void blur_fixed(const fm_taps *taps, const uint16_t *restrict in, size_t step, size_t count,
                       uint16_t *restrict out)
{
    const uint16_t *middle = in + taps->radius * step;
    add_pairs(taps, middle, step, 1, count, out);
    for (size_t nearest = 1 + PAIRS_A_PASS; nearest <= taps->radius; nearest += PAIRS_A_PASS)
        add_pairs(taps, middle, step, nearest, count, out);
}

static inline float positive(float value)
{
    return fm_at_least(value, FM_NEGLIGIBLE);
}

/* Rows go in mirrored pairs, and the middle one pairs with itself at half weight. The pragmas keep
 * each loop over lanes whole, so that it becomes one vector operation. */
static double blur_at_point(const fm_taps *taps, const fm_floats *window)
{
    const size_t radius = taps->radius;
    float lanes[FM_FLOAT_LANES] = {0};
    for (size_t tap = 0; tap <= radius; tap++) {
        const float *above = window->at + (ptrdiff_t)tap * window->pitch;
        const float *below = window->at + (ptrdiff_t)(2 * radius - tap) * window->pitch;
        float sum[FM_FLOAT_LANES] = {0};
        for (size_t x = 0; x < window->width; x += FM_FLOAT_LANES) {
#pragma GCC unroll 1
            for (size_t i = 0; i < FM_FLOAT_LANES; i++)
                sum[i] += (positive(above[x + i]) + positive(below[x + i])) * taps->single[x + i];
        }
        const float weight = tap < radius ? taps->single[tap] : taps->single[tap] / 2;
#pragma GCC unroll 1
        for (size_t i = 0; i < FM_FLOAT_LANES; i++)
            lanes[i] += sum[i] * weight;
    }

    double total = 0;
    for (size_t i = 0; i < FM_FLOAT_LANES; i++)
        total += lanes[i];
    return total;
}

static inline int16_t higher(int16_t a, int16_t b)
{
    return a > b ? a : b;
}

static inline int16_t highest_of_three(const uint16_t *row)
{
    return higher(higher((int16_t)row[0], (int16_t)row[1]), (int16_t)row[2]);
}

static void mark_tops(const uint16_t *restrict levels, size_t pitch, size_t count, uint16_t least,
                      uint16_t slack, uint8_t *restrict marks)
{
    for (size_t start = 0; start < count; start += FM_BLUR_BLOCK) {
        for (size_t lane = 0; lane < FM_BLUR_BLOCK; lane++) {
            const uint16_t *above = levels + start + lane;
            const uint16_t *row = above + pitch;
            const int16_t around = higher(highest_of_three(above), highest_of_three(row + pitch));
            const int16_t top = higher(higher(around, highest_of_three(row)), (int16_t)least);
            marks[start + lane] = (int16_t)row[1] >= (int16_t)(top - slack);
        }
    }
}

static void similarity(const float *restrict samples, double gain, const double *restrict blurred,
                       size_t count, float *restrict out)
{
    for (size_t i = 0; i < count; i++)
        out[i] = (float)fm_similarity_of(fm_at_least(samples[i], 0) * gain, blurred[i]);
}

const fm_blur_kernels FM_KERNEL(blur) = {blur_exact, blur_fixed, blur_at_point, mark_tops,
                                         similarity};
