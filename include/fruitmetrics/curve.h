/* Average precision from a precision-recall curve on plain arrays. */
#ifndef FRUITMETRICS_CURVE_H
#define FRUITMETRICS_CURVE_H

#include <fruitmetrics/core.h>

/* The envelope of a curve gives each point the highest precision at its recall or beyond. */
typedef enum fm_interpolation {
    FM_AP_101_POINT,       /* COCO: the envelope's mean at recall 0, 0.01, ... 1. */
    FM_AP_11_POINT,        /* VOC 2007: the same at 0, 0.1, ... 1. */
    FM_AP_ALL_POINT,       /* VOC 2010: the area under the envelope's steps. */
    FM_AP_ULTRALYTICS,     /* 100 trapezoids under the envelope, which drops to 0 at its end. */
    FM_AP_ULTRALYTICS_8_3, /* The same, but with a line from the envelope's end to (1, 0). */
    FM_AP_TRAPEZOID        /* PR-AUC: trapezoids under the raw curve, from (0, 1) to its end. */
} fm_interpolation;

/* The points come in order of falling score, so `recall` never falls; all values are from 0 to 1.
 * A curve without points gives 0. */
FM_API fm_status fm_average_precision(const double *recall, const double *precision, size_t count,
                                      fm_interpolation interpolation, double *ap, fm_error *err);

#endif
