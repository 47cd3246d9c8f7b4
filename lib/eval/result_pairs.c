/* The way back from a result's rows to the objects of its datasets. */
#include "eval/result.h"

fm_status fm_result_check_pairs(const fm_result *result, const fm_dataset *truth,
                                const fm_dataset *predictions, fm_error *err)
{
    const fm_match_table *table = result->table;
    if (!result->method.located)
        return fm_refuse(err, FM_NOWHERE,
                         "this needs the places of fruit, but a side has only counts");

    bool fits = truth && truth->sealed && (!predictions || predictions->sealed) &&
                result->method.options->pairs && table->pairs.count == table->rows.count &&
                table->truth_objects.count == table->truths.count &&
                table->images.count == truth->images.count;
    for (size_t i = 0; fits && i < table->truths.count; i++)
        fits = table->truth_objects.at[i] < truth->objects.count;
    for (size_t i = 0; fits && predictions && i < table->rows.count; i++)
        fits = table->pairs.at[i].detection < predictions->objects.count;
    if (!fits)
        return fm_fail(err, FM_ERROR_ARGUMENT,
                       "this needs a result that was made from these datasets in one call, with "
                       "the option `pairs`");
    return FM_OK;
}

bool *fm_result_found_truths(const fm_result *result, const fm_dataset *truth)
{
    const fm_match_table *table = result->table;
    bool *found = fm_alloc_zeroed(truth->objects.count, sizeof *found);
    for (size_t i = 0; found && i < table->rows.count; i++) {
        if (table->pairs.at[i].truth != FM_NONE && fm_result_keeps(result, table->rows.at[i]))
            found[table->pairs.at[i].truth] = true;
    }
    return found;
}
