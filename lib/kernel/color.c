#include "kernel/color.h"

static inline float most_of(float a, float b, float c)
{
    const float ab = a > b ? a : b;
    return ab > c ? ab : c;
}

static inline float spread_of(float a, float b, float c)
{
    return most_of(a, b, c) + most_of(-a, -b, -c);
}

/* Around the colour wheel in sixths: red is at 0, green at 2 and blue at 4. Whole-numbered colours
 * stay exact up to the one division. */
static void hue(const float *red, const float *green, const float *blue, size_t count,
                float *restrict out)
{
    for (size_t i = 0; i < count; i++) {
        const float r = red[i], g = green[i], b = blue[i];
        const float most = most_of(r, g, b);
        const float spread = spread_of(r, g, b);
        const float from_red = g - b + (g < b ? 6 * spread : 0);
        const float from_others = g == most ? b - r + 2 * spread : r - g + 4 * spread;
        out[i] = (r == most ? from_red : from_others) / (spread > 0 ? 6 * spread : 1);
    }
}

static void saturation(const float *red, const float *green, const float *blue, size_t count,
                       float *restrict out)
{
    for (size_t i = 0; i < count; i++) {
        const float most = most_of(red[i], green[i], blue[i]);
        out[i] = spread_of(red[i], green[i], blue[i]) / (most > 0 ? most : 1);
    }
}

static void standardize(float *values, size_t count, float full, float mean, float deviation)
{
    for (size_t i = 0; i < count; i++)
        values[i] = (values[i] / full - mean) / deviation;
}

const fm_color_kernels FM_KERNEL(color) = {hue, saturation, standardize};
