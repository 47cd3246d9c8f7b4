/* The life of a match table, and merging two. */
#include "match/table.h"

#include "match/growth.h"

fm_match_table *fm_match_table_new(const fm_policy *policy)
{
    fm_match_table *table = fm_alloc_zeroed(1, sizeof *table);
    if (!table)
        return NULL;
    atomic_init(&table->owners, 1);
    table->policy = *policy;
    if (fm_outcomes_start(&table->outcomes, policy))
        return table;
    fm_match_table_drop(table);
    return NULL;
}

fm_match_table *fm_match_table_share(fm_match_table *table)
{
    atomic_fetch_add(&table->owners, 1);
    return table;
}

void fm_match_table_drop(fm_match_table *table)
{
    if (!table || atomic_fetch_sub(&table->owners, 1) > 1)
        return;
    fm_dataset_release(&table->catalog);
    fm_outcomes_release(&table->outcomes);
    fm_free(table->images.at);
    fm_free(table->rows.at);
    fm_free(table->truths.at);
    fm_free(table->pairs.at);
    fm_free(table->truth_objects.at);
    fm_free(table);
}

static fm_status copy_images(fm_growth *growth, const fm_match_table *other, fm_error *err)
{
    fm_match_table *table = growth->table;
    for (size_t i = 0; i < other->images.count; i++) {
        const bool anonymous = fm_image_is_anonymous(&other->catalog.images.at[i]);
        FM_TRY(
            fm_growth_add_image(growth, &other->catalog, i, anonymous, other->images.at[i], err));
    }
    FM_TRY(fm_growth_make_room(growth, false, err));

    uint32_t *outcome_of = fm_outcomes_absorb(&table->outcomes, &other->outcomes);
    FM_TRY(fm_allocated(outcome_of, err));
    for (size_t i = 0; i < growth->sources.count; i++) {
        const fm_match_image *from = &other->images.at[growth->sources.at[i]];
        const fm_match_image *to = &table->images.at[growth->images + i];
        memcpy(table->rows.at + to->first_row, other->rows.at + from->first_row,
               to->rows * sizeof(fm_match_row));
        memcpy(table->truths.at + to->first_truth, other->truths.at + from->first_truth,
               to->truths * sizeof(fm_truth_row));
        fm_growth_translate(growth, to, outcome_of);
    }
    fm_free(outcome_of);
    return FM_OK;
}

fm_status fm_match_table_merge(fm_context *context, fm_match_table *table,
                               const fm_match_table *other, fm_error *err)
{
    fm_growth growth;
    fm_status status = fm_growth_begin(&growth, table, &other->catalog, err);
    if (status == FM_OK)
        status = copy_images(&growth, other, err);
    return fm_growth_finish(context, &growth, status, err);
}
