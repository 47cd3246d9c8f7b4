#include "metric/order.h"

#include <stdlib.h>

#include "base/sort.h"

typedef enum identity_kind { BY_ID, BY_TEXT, BY_CONTENT } identity_kind;

typedef struct identity {
    identity_kind kind;
    uint32_t index;
    uint64_t number;
    const char *text;
} identity;

static int compare(const void *left, const void *right)
{
    const identity *a = left;
    const identity *b = right;
    if (a->kind != b->kind)
        return a->kind < b->kind ? -1 : 1;
    return a->kind == BY_TEXT ? strcmp(a->text, b->text)
                              : (a->number > b->number) - (a->number < b->number);
}

/* Frees the identities. */
static uint32_t *order_of(identity *identities, size_t count)
{
    uint32_t *order = identities ? fm_alloc(count, sizeof *order) : NULL;
    size_t sorted = 1;
    while (order && sorted < count && compare(&identities[sorted - 1], &identities[sorted]) <= 0)
        sorted++;
    if (order && sorted < count)
        qsort(identities, count, sizeof *identities, compare);

    for (size_t i = 0; order && i < count; i++)
        order[i] = identities[i].index;
    fm_free(identities);
    return order;
}

uint32_t *fm_order_classes(const fm_match_table *table)
{
    const fm_dataset *catalog = &table->catalog;
    identity *identities = fm_alloc(catalog->classes.count, sizeof *identities);
    for (uint32_t i = 0; identities && i < catalog->classes.count; i++) {
        const fm_class *it = &catalog->classes.at[i];
        identities[i] = (identity){it->flags & FM_CLASS_HAS_ID ? BY_ID : BY_TEXT, i,
                                   fm_key_of_integer(it->id), fm_dataset_text(catalog, it->name)};
    }
    return order_of(identities, catalog->classes.count);
}

/* Classes and outcomes are numbered as they came, so their contents stand in for their numbers. */
static uint64_t *hash_classes_and_outcomes(const fm_match_table *table)
{
    const fm_dataset *catalog = &table->catalog;
    const size_t classes = catalog->classes.count;
    uint64_t *hashes = fm_alloc_zeroed(classes + table->outcomes.count, sizeof *hashes);
    for (size_t i = 0; hashes && i < classes; i++) {
        const fm_class *it = &catalog->classes.at[i];
        const char *name = it->flags & FM_CLASS_HAS_ID ? "" : fm_dataset_text(catalog, it->name);
        for (hashes[i] = fm_mix((uint64_t)it->id); *name; name++)
            hashes[i] = fm_mix(hashes[i] ^ (unsigned char)*name);
    }
    for (size_t i = 0; hashes && i < table->outcomes.count; i++) {
        const uint64_t *outcome = fm_outcome_at(&table->outcomes, i);
        for (size_t word = 0; word < fm_outcome_words(&table->outcomes); word++)
            hashes[classes + i] = fm_mix(hashes[classes + i] + outcome[word] + 1);
    }
    return hashes;
}

static uint64_t hash_image(const fm_match_table *table, fm_match_image image,
                           const uint64_t *hashes)
{
    const uint64_t *outcome_hashes = hashes + table->catalog.classes.count;
    uint64_t hash = fm_mix(fm_key_rising(image.true_count)) ^ fm_key_rising(image.predicted_count);
    for (size_t i = 0; i < image.rows; i++) {
        const fm_match_row row = table->rows.at[image.first_row + i];
        hash += fm_mix(fm_key_rising(row.score) + hashes[row.class_index] +
                       outcome_hashes[row.outcome] * (2 * i + 1));
    }
    for (size_t i = 0; i < image.truths; i++) {
        const fm_truth_row truth = table->truths.at[image.first_truth + i];
        hash += fm_mix(hashes[truth.class_index] + truth.zone + 1);
    }
    return hash;
}

uint32_t *fm_order_images(const fm_match_table *table)
{
    const fm_dataset *catalog = &table->catalog;
    identity *identities = fm_alloc(catalog->images.count, sizeof *identities);
    uint64_t *hashes = NULL;
    for (uint32_t i = 0; identities && i < catalog->images.count; i++) {
        const fm_image *it = &catalog->images.at[i];
        identities[i] = (identity){it->flags & FM_IMAGE_HAS_ID ? BY_ID : BY_TEXT, i,
                                   fm_key_of_integer(it->id), fm_dataset_text(catalog, it->key)};
        if (!fm_image_is_anonymous(it))
            continue;
        hashes = hashes ? hashes : hash_classes_and_outcomes(table);
        if (!hashes) {
            fm_free(identities);
            return NULL;
        }
        identities[i].kind = BY_CONTENT;
        identities[i].number = hash_image(table, table->images.at[i], hashes);
    }
    fm_free(hashes);
    return order_of(identities, catalog->images.count);
}
