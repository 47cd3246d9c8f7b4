/* The flags that fill an fm_eval_options. A command's settings hold a cli_scoring, whose `options`
 * it gives the defaults, and it lists the groups that it wants at that offset. */
#ifndef CLI_SCORING_H
#define CLI_SCORING_H

#include <fruitmetrics/eval.h>

#include "cli.h"

enum { CLI_LIST_BYTES = 16384 };

/* "name=value,...", cut into its parts. */
typedef struct cli_named_list {
    char text[CLI_LIST_BYTES];
    const char *names[CLI_MOST_ITEMS];
    double values[2 * CLI_MOST_ITEMS];
} cli_named_list;

typedef struct cli_scoring {
    fm_eval_options options; /* Points into what follows. */
    cli_numbers thresholds, recall_steps;
    uint32_t caps[FM_MOST_CAPS];
    cli_named_list class_confs, size_ranges;
} cli_scoring;

/* --class-conf, whose field is a whole cli_scoring. */
cli_parse_fn cli_parse_class_confs;

extern const cli_group cli_matching_flags; /* --protocol, --match, --iou, --conf, ... */
extern const cli_group cli_class_flags;    /* --classes, --class-map, ... */
extern const cli_group cli_interval_flags; /* --interval, --level, --group-by, ... */

#endif
