/* A table of trees with a count for each: the machine's counts of a whole orchard, or a sheet of
 * hand counts. Once made it never changes, and threads may share it.
 *
 * Names are text: "007" is not "7". Letter case and outer spaces do not matter. A tree's name is
 * unique in the table; a row's name is unique in its block.
 */
#ifndef FRUITMETRICS_TREES_H
#define FRUITMETRICS_TREES_H

#include <fruitmetrics/context.h>

typedef struct fm_trees fm_trees;

typedef struct fm_tree {
    const char *name;
    const char *row, *block; /* NULL or empty if not known. */
    double count;            /* NaN if it has not been counted. */
    double kg;               /* Its weighed harvest, or NaN. */
} fm_tree;

/* The levels that counts and estimates are given for. */
typedef enum fm_unit { FM_UNIT_IMAGE, FM_UNIT_TREE, FM_UNIT_ROW, FM_UNIT_BLOCK } fm_unit;

/* Every field defaults to false or NULL. A column that is not named here is found by its usual
 * headings, which docs/harvest.md lists. */
typedef struct fm_trees_options {
    size_t size; /* Set by fm_trees_options_init(). */
    bool hand;   /* Hand counts are wanted, from a table that may hold the machine's too. */
    /* Where trees are numbered afresh in each row, several headings make the name: "row+tree". */
    const char *tree_column;
    const char *count_column, *row_column, *block_column, *kg_column;
    const char *encoding; /* An iconv name, for text that is not UTF-8. */
} fm_trees_options;

FM_API void fm_trees_options_init(fm_trees_options *options, size_t size);

/* Both refuse, by name, a repeated tree and a negative count. After a failure `*trees` is NULL. */
FM_API fm_status fm_trees_load(fm_context *context, const char *path,
                               const fm_trees_options *options, fm_trees **trees, fm_error *err);
FM_API fm_status fm_trees_from_array(const fm_tree *array, size_t count, fm_trees **trees,
                                     fm_error *err);
FM_API void fm_trees_free(fm_trees *trees);

/* The text lasts as long as the table. An index out of range gives NULLs and NaNs. */
FM_API size_t fm_trees_size(const fm_trees *trees);
FM_API fm_tree fm_trees_at(const fm_trees *trees, size_t index);

#endif
