/* The match table: a row for each detection and each truth, image by image. Metrics read only this
 * and never see geometry. It holds no sums, so tables merge without changing a bit. */
#ifndef FM_MATCH_TABLE_H
#define FM_MATCH_TABLE_H

#include <stdatomic.h>

#include "dataset/join.h"
#include "match/outcomes.h"

/* An image's rows are in falling score, and equal scores keep the order of the input. */
typedef struct fm_match_row {
    double score; /* Infinite if the detection has none, so that every threshold keeps it. */
    uint32_t class_index;
    uint32_t outcome;
} fm_match_row;

typedef struct fm_truth_row {
    uint32_t class_index;
    uint32_t zone; /* fm_policy_zone(), or FM_NONE if the truth is ignored in every lane. */
} fm_truth_row;

enum fm_match_image_flag {
    FM_MATCHED_WITHOUT_SIZES = 1,  /* Areas mean nothing: there were no pixels, or only points. */
    FM_MATCHED_WITHOUT_RANKS = 2,  /* Optimally, or without scores. */
    FM_MATCHED_WITHOUT_PLACES = 4, /* A side had only counts. */
    FM_MATCHED_WITHOUT_TRUE_SIZES = 8 /* Even the truths' areas mean nothing. */
};

typedef struct fm_match_image {
    size_t first_row, first_truth;
    uint32_t rows, truths;
    double true_count, predicted_count; /* Fruit that were counted without being marked. */
    uint32_t flags;
} fm_match_image;

/* A row's objects in the two datasets. */
typedef struct fm_match_pair {
    uint32_t detection;
    uint32_t truth; /* What it took at the operating point, even if ignored; else FM_NONE. */
} fm_match_pair;

typedef struct fm_match_table {
    atomic_uint owners; /* An evaluator shares its table with its results until it next changes. */
    fm_dataset catalog; /* The images and classes, without objects. An image with neither id nor
                           key is anonymous. After one fill they are in the order of the join. */
    FM_VECTOR(fm_match_image) images;
    FM_VECTOR(fm_match_row) rows;
    FM_VECTOR(fm_truth_row) truths;
    FM_VECTOR(fm_match_pair) pairs;    /* One for each row, or none. */
    FM_VECTOR(uint32_t) truth_objects; /* Likewise, for each truth: its object. */
    fm_outcomes outcomes;
    fm_policy policy;
} fm_match_table;

/* NULL if memory is short. The policy must be finished. */
fm_match_table *fm_match_table_new(const fm_policy *policy);
fm_match_table *fm_match_table_share(fm_match_table *table);
void fm_match_table_drop(fm_match_table *table);

/* Two datasets to match. */
typedef struct fm_match_input {
    const fm_dataset *truth, *predicted;
    const fm_join *join;
    const double *conf; /* For each class of the join. Only the optimal rule reads it. */
    bool anonymous;
    bool keep_pairs;
} fm_match_input;

/* These two skip images that the table has, with a note, and change nothing if they fail. */
fm_status fm_match_table_fill(fm_context *context, fm_match_table *table,
                              const fm_match_input *input, fm_error *err);
fm_status fm_match_table_merge(fm_context *context, fm_match_table *table,
                               const fm_match_table *other, fm_error *err);

static inline bool fm_image_is_anonymous(const fm_image *image)
{
    return !(image->flags & FM_IMAGE_HAS_ID) && image->key == FM_NO_TEXT;
}

static inline size_t fm_match_table_operating_lane(const fm_match_table *table)
{
    return fm_policy_lane(&table->policy, table->policy.operating, 0);
}

static inline bool fm_truth_counts_in(const fm_policy *policy, fm_truth_row truth, size_t range)
{
    return truth.zone != FM_NONE &&
           !fm_lane_is_set(fm_policy_outside(policy, truth.zone), fm_policy_lane(policy, 0, range));
}

#endif
