/* Tracing precision-recall curves along the ranked rows of one class.
 *
 * Most rows are false positives at every threshold, and only add to a count. So the rows are first
 * sifted down to the others, the events, and each threshold's curve is traced along those. */
#ifndef FM_METRIC_TRACE_H
#define FM_METRIC_TRACE_H

#include "kernel/curve.h"
#include "metric/ap.h"
#include "metric/ranking.h"

/* Writes the fm_role of each outcome. */
void fm_trace_roles(const fm_match_table *table, size_t range, size_t cap, uint8_t *roles);

/* One thread's work space. */
typedef struct fm_trace {
    const fm_curve_kernels *kernels;
    fm_events events;
    fm_hits hits;
    FM_VECTOR(uint32_t) event_room, hit_room;
    FM_VECTOR(double) numbers;
} fm_trace;

fm_trace fm_trace_start(const fm_context *context);

/* The three steps of a curve, where `verdicts` has each outcome's fm_verdict in the curve's lane.
 * Each is false if memory is short. */
bool fm_trace_sift(fm_trace *trace, fm_ranked ranked, const uint8_t *roles);
bool fm_trace_hits(fm_trace *trace, const uint8_t *verdicts);

/* A point for each hit and, if `sloped`, one before each and one at the end. They last until the
 * next call. */
bool fm_trace_points(fm_trace *trace, size_t truths, bool sloped, fm_points *points);

/* The raw curve of a lane, with a point for each distinct score and no cap. `scores` gets their
 * scores; if it is NULL, points that do not change the area under the curve are left out. */
bool fm_trace_raw(fm_trace *trace, fm_ranked ranked, const uint8_t *verdicts, size_t truths,
                  fm_points *points, double **scores);

void fm_trace_release(fm_trace *trace);

#endif
