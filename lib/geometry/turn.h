/* Rotated boxes. */
#ifndef FM_GEOMETRY_TURN_H
#define FM_GEOMETRY_TURN_H

#include <math.h>

#include <fruitmetrics/core.h>

/* The corners, as x, y, x, y, ..., of a box that is turned clockwise on the screen about a pivot.
 * Quarter turns are exact. */
static inline void fm_box_turn(fm_box box, double pivot_x, double pivot_y, double degrees,
                               double xy[8])
{
    double cosine = cos(degrees * M_PI / 180), sine = sin(degrees * M_PI / 180);
    if (fmod(degrees, 90) == 0) {
        cosine = round(cosine);
        sine = round(sine);
    }
    for (size_t i = 0; i < 4; i++) {
        const double x = box.x + (i == 1 || i == 2 ? box.w : 0) - pivot_x;
        const double y = box.y + (i >= 2 ? box.h : 0) - pivot_y;
        xy[2 * i] = pivot_x + x * cosine - y * sine;
        xy[2 * i + 1] = pivot_y + x * sine + y * cosine;
    }
}

#endif
