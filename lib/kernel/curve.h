/* The inner loops of tracing a precision-recall curve; metric/trace.h describes the steps. */
#ifndef FM_KERNEL_CURVE_H
#define FM_KERNEL_CURVE_H

#include "base/sort.h"
#include "kernel/kernel.h"

/* What an outcome is to the thresholds of one size range under one cap. */
typedef enum fm_role {
    FM_ROLE_ABSENT = 0, /* Ignored at all of them, or past the cap. */
    FM_ROLE_PLAIN = 1,  /* A false positive at all of them. */
    FM_ROLE_EVENT = 2
} fm_role;

typedef struct fm_events {
    uint32_t *position; /* Among the ranked rows. */
    uint32_t *plain;    /* Plain rows before it. */
    uint32_t *outcome;
    size_t count;
    uint32_t all_plain;
} fm_events;

typedef struct fm_hits {
    uint32_t *event;
    uint32_t *judged; /* True and false positives up to and with it. */
    size_t count;
    uint32_t all_judged;
} fm_hits;

typedef struct fm_curve_kernels {
    void (*sift)(const fm_sort_item *rows, size_t count, const uint8_t *roles, fm_events *events);
    /* A verdict is 1 for a hit, 2 for an ignored row and 0 for a false positive. */
    void (*find_hits)(const fm_events *events, const uint8_t *verdicts, fm_hits *hits);
    void (*plot_hits)(const fm_hits *hits, double truths, double *recall, double *precision);
} fm_curve_kernels;

FM_KERNEL_DECLARE(curve);

#endif
