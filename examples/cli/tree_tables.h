/* The two tables that `sample` and `yield` read: the machine's counts, and the hand counts. */
#ifndef CLI_TREE_TABLES_H
#define CLI_TREE_TABLES_H

#include <fruitmetrics/trees.h>

#include "cli.h"

typedef struct cli_tree_tables {
    fm_trees_options columns; /* Empty when zeroed. */
    const char *hand_path, *hand_column;
    fm_trees *counts, *hand; /* Once loaded; `hand` is NULL without --hand. */
} cli_tree_tables;

extern const cli_group cli_tree_table_flags;

/* Loads the first operand, and --hand. Release the tables after a failure too. */
fm_status cli_tree_tables_load(cli_session *session, cli_tree_tables *tables);
void cli_tree_tables_release(cli_tree_tables *tables);

#endif
