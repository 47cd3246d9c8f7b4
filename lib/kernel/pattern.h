/* Reads text that repeats one pattern of fixed bytes and varying values, as the records of a JSON
 * list do. Only the plainest spelling of each value fits; anything else ends the run. */
#ifndef FM_KERNEL_PATTERN_H
#define FM_KERNEL_PATTERN_H

#include "kernel/kernel.h"

enum {
    FM_PATTERN_LITERAL = 32,
    FM_PATTERN_STEPS = 32,
    FM_PATTERN_ROWS = 64,
    FM_PATTERN_MARGIN = 16 /* Bytes before the text that may be read. */
};

typedef enum fm_step_kind {
    FM_STEP_NUMBER,  /* -123.456 */
    FM_STEP_INTEGER, /* 123 */
    FM_STEP_TEXT,    /* ASCII without escapes, up to a quote. */
    FM_STEP_SKIP,    /* A string, list or object. */
    FM_STEP_NOTHING
} fm_step_kind;

/* Fixed bytes, and then a value. */
typedef struct fm_step {
    char literal[FM_PATTERN_LITERAL];
    uint32_t length;
    uint32_t mask; /* A bit for each of them. */
    fm_step_kind kind;
} fm_step;

/* The last step's kind is FM_STEP_NOTHING. */
typedef struct fm_pattern {
    fm_step steps[FM_PATTERN_STEPS];
    size_t count;
    size_t deepest; /* The most nesting that a skipped value may have. */
} fm_pattern;

typedef union fm_cell {
    double number;
    int64_t integer;
    struct {
        uint32_t start, length; /* From the start of the text. */
    } text;
} fm_cell;

typedef struct fm_pattern_row {
    fm_cell cells[FM_PATTERN_STEPS]; /* One for each step. */
    const char *end;
} fm_pattern_row;

/* 64 zeros follow the text. */
typedef struct fm_pattern_kernels {
    /* Reads up to FM_PATTERN_ROWS repeats, none of which starts after `last_start`, and returns how
     * many. */
    size_t (*rows)(const fm_pattern *pattern, const char *text, const char *last_start,
                   const char *end, fm_pattern_row *rows);

    /* Reads up to `most` numbers that are each followed by a comma, and perhaps a space. Returns
     * how many, and moves `*at` past them. */
    size_t (*numbers)(const char **at, double *numbers, size_t most);
} fm_pattern_kernels;

FM_KERNEL_DECLARE(pattern);

#endif
