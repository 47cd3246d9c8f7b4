/* Adding the images of a dataset or of another table to a match table, as one step that can be
 * taken back. */
#ifndef FM_MATCH_GROWTH_H
#define FM_MATCH_GROWTH_H

#include "match/table.h"

typedef struct fm_growth {
    fm_match_table *table;
    size_t images, classes, rows, truths; /* What the table held before. */
    size_t new_rows, new_truths;

    uint32_t *class_of; /* From the source's classes to the table's. */
    bool same_classes;
    FM_VECTOR(uint32_t) sources; /* For each new image, its index in the source. */
    fm_tally repeats;
} fm_growth;

/* Adds the classes. Whatever this gives, fm_growth_finish() must follow. */
fm_status fm_growth_begin(fm_growth *growth, fm_match_table *table, const fm_dataset *classes,
                          fm_error *err);

/* Adds an image with the sizes, counts and flags of `entry`, unless the table has it. */
fm_status fm_growth_add_image(fm_growth *growth, const fm_dataset *source, size_t image,
                              bool anonymous, fm_match_image entry, fm_error *err);

/* Makes room for the rows of the new images, which are then to be written. */
fm_status fm_growth_make_room(fm_growth *growth, bool keep_pairs, fm_error *err);

/* Turns a new image's classes and, unless `outcome_of` is NULL, outcomes into the table's. */
void fm_growth_translate(const fm_growth *growth, const fm_match_image *image,
                         const uint32_t *outcome_of);

/* Keeps the additions if `status` is FM_OK, and takes them back if not. Gives the final status. */
fm_status fm_growth_finish(fm_context *context, fm_growth *growth, fm_status status, fm_error *err);

#endif
