/* Tracing precision-recall curves along the ranked rows of one class.
 *
 * Most rows are false positives at every threshold, and only add to a count. So the rows are first
 * sifted down to the others, the events, and each threshold's curve is traced along those. */
#ifndef FM_METRIC_TRACE_H
#define FM_METRIC_TRACE_H

#include "metric/ap.h"
#include "metric/ranking.h"

/* What an outcome is to the thresholds of one size range under one cap. */
typedef enum fm_role {
    FM_ROLE_ABSENT, /* Ignored at all of them, or past the cap. */
    FM_ROLE_PLAIN,  /* A false positive at all of them. */
    FM_ROLE_EVENT
} fm_role;

/* Writes the fm_role of each outcome. */
void fm_trace_roles(const fm_match_table *table, size_t range, size_t cap, uint8_t *roles);

typedef struct fm_event {
    uint32_t position; /* Among the ranked rows. */
    uint32_t plain;    /* Plain rows before it. */
    uint32_t outcome;
} fm_event;

typedef struct fm_hit {
    uint32_t position;
    uint32_t judged; /* True and false positives up to and with it. */
} fm_hit;

/* One thread's work space. Empty when zeroed. */
typedef struct fm_trace {
    FM_VECTOR(fm_event) events;
    uint32_t plain; /* In all. */
    FM_VECTOR(fm_hit) hits;
    uint32_t judged; /* In all. */
    FM_VECTOR(double) numbers;
} fm_trace;

/* The three steps of a curve. Each is false if memory is short. */
bool fm_trace_sift(fm_trace *trace, fm_ranked ranked, const uint8_t *roles);
bool fm_trace_hits(fm_trace *trace, const fm_outcomes *outcomes, size_t lane);

/* A point for each hit and, if `sloped`, for the last of each run of false positives. They last
 * until the next call. */
bool fm_trace_points(fm_trace *trace, size_t truths, bool sloped, fm_points *points);

/* The raw curve of a lane, with a point for each distinct score and no cap. `scores` gets their
 * scores; if it is NULL, points that do not change the area under the curve are left out. */
bool fm_trace_raw(fm_trace *trace, fm_ranked ranked, const uint8_t *verdicts, size_t truths,
                  fm_points *points, double **scores);

/* The fm_verdict of each outcome in a lane, or NULL if memory is short; fm_free() it. */
uint8_t *fm_trace_verdicts(const fm_outcomes *outcomes, size_t lane);

void fm_trace_release(fm_trace *trace);

#endif
