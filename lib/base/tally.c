#include "base/tally.h"

#include <string.h>

static fm_tally_entry *find(const fm_tally *tally, const fm_oddity *oddity)
{
    for (size_t i = 0; i < tally->entries.count; i++) {
        if (tally->entries.at[i].oddity == oddity)
            return &tally->entries.at[i];
    }
    return NULL;
}

void fm_tally_add(fm_tally *tally, const fm_oddity *oddity, fm_place place, size_t count)
{
    fm_tally_entry *known = find(tally, oddity);
    if (known)
        known->count += count;
    if (known || count == 0)
        return;

    char where[1024];
    fm_place_format(place, where, sizeof where);
    char *first = fm_copy_text(where);
    if (!first || !FM_PUSH(tally->entries, (fm_tally_entry){oddity, count, first})) {
        fm_free(first);
        tally->failed = true;
    }
}

size_t fm_tally_count(const fm_tally *tally, const fm_oddity *oddity)
{
    const fm_tally_entry *entry = find(tally, oddity);
    return entry ? entry->count : 0;
}

void fm_tally_merge(fm_tally *tally, const fm_tally *later)
{
    tally->failed |= later->failed;
    for (size_t i = 0; i < later->entries.count; i++) {
        const fm_tally_entry *entry = &later->entries.at[i];
        fm_tally_add(tally, entry->oddity, (fm_place){entry->first, 0}, entry->count);
    }
}

fm_status fm_tally_report(const fm_tally *tally, fm_context *context, const char *source,
                          fm_error *err)
{
    FM_TRY(fm_allocated(!tally->failed, err));
    for (size_t i = 0; i < tally->entries.count; i++) {
        const fm_tally_entry *entry = &tally->entries.at[i];
        const fm_oddity *oddity = entry->oddity;
        const bool prefixed = source && *source && !strstr(entry->first, source);
        FM_TRY(fm_context_add_note(context, err, oddity->code, "%s%s%s: %zu%s%s; %s",
                                   prefixed ? source : "", prefixed ? ": " : "", oddity->what,
                                   entry->count, *entry->first ? ", first at " : "", entry->first,
                                   oddity->outcome));
    }
    return FM_OK;
}

void fm_tally_release(fm_tally *tally)
{
    for (size_t i = 0; i < tally->entries.count; i++)
        fm_free(tally->entries.at[i].first);
    fm_free(tally->entries.at);
    *tally = (fm_tally){0};
}
