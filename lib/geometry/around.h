/* The smallest upright boxes around shapes. */
#ifndef FM_GEOMETRY_AROUND_H
#define FM_GEOMETRY_AROUND_H

#include <math.h>

#include <fruitmetrics/core.h>

/* One or more points: x, y, x, y, ... */
static inline fm_box fm_box_around_points(const double *xy, size_t points)
{
    double left = xy[0], top = xy[1], right = left, bottom = top;
    for (size_t i = 1; i < points; i++) {
        const double x = xy[2 * i], y = xy[2 * i + 1];
        left = x < left ? x : left;
        right = x > right ? x : right;
        top = y < top ? y : top;
        bottom = y > bottom ? y : bottom;
    }
    return (fm_box){left, top, right - left, bottom - top};
}

static inline fm_box fm_box_around_both(fm_box a, fm_box b)
{
    const double corners[] = {a.x, a.y, a.x + a.w, a.y + a.h, b.x, b.y, b.x + b.w, b.y + b.h};
    return fm_box_around_points(corners, 4);
}

/* Centre x and y, two radii, and the angle in radians. */
static inline fm_box fm_box_around_ellipse(const double ellipse[5])
{
    const double cosine = cos(ellipse[4]), sine = sin(ellipse[4]);
    const double across = hypot(ellipse[2] * cosine, ellipse[3] * sine);
    const double down = hypot(ellipse[2] * sine, ellipse[3] * cosine);
    return (fm_box){ellipse[0] - across, ellipse[1] - down, 2 * across, 2 * down};
}

#endif
