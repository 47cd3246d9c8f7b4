#include "match/outcomes.h"

bool fm_outcomes_start(fm_outcomes *outcomes, const fm_policy *policy)
{
    const size_t words = policy->words;
    *outcomes = (fm_outcomes){.words = words};

    /* In the order of fm_outcome_unmatched(). Two zones may lie in the same ranges, so these are
     * appended rather than looked up. */
    bool ok = true;
    uint64_t outcome[FM_MOST_OUTCOME_WORDS] = {0};
    for (uint32_t head = 0; head <= fm_outcome_head((uint32_t)policy->caps, true); head++) {
        for (size_t zone = 0; ok && zone <= policy->edges; zone++) {
            outcome[0] = head;
            memcpy(&outcome[1 + words], fm_policy_outside(policy, zone), words * sizeof *outcome);
            ok = FM_EXTEND(outcomes->bits, outcome, fm_outcome_words(outcomes));
            outcomes->count += ok;
        }
    }
    outcomes->unmatched = outcomes->count;
    return ok;
}

void fm_outcomes_release(fm_outcomes *outcomes)
{
    fm_free(outcomes->bits.at);
    fm_map_release(&outcomes->by_hash);
    *outcomes = (fm_outcomes){0};
}

static bool same_words(const uint64_t *a, const uint64_t *b, size_t count)
{
    uint64_t difference = 0;
    for (size_t i = 0; i < count; i++)
        difference |= a[i] ^ b[i];
    return difference == 0;
}

uint32_t fm_outcomes_add(fm_outcomes *outcomes, const uint64_t *outcome)
{
    const size_t words = fm_outcome_words(outcomes);
    uint64_t key = 0;
    for (size_t i = 0; i < words; i++)
        key = (key ^ key >> 29) * UINT64_C(0x9e3779b97f4a7c15) + outcome[i];

    /* Outcomes whose hashes collide take the following keys. */
    for (uint32_t known; (known = fm_map_get(&outcomes->by_hash, key)) != FM_NONE; key++) {
        if (same_words(fm_outcome_at(outcomes, known), outcome, words))
            return known;
    }
    if (outcomes->count >= FM_NONE ||
        !fm_map_reserve(&outcomes->by_hash, outcomes->by_hash.count + 1) ||
        !FM_EXTEND(outcomes->bits, outcome, words))
        return FM_NONE;
    fm_map_put(&outcomes->by_hash, key, (uint32_t)outcomes->count);
    return (uint32_t)outcomes->count++;
}

uint32_t *fm_outcomes_absorb(fm_outcomes *outcomes, const fm_outcomes *other)
{
    uint32_t *numbers = fm_alloc(other->count, sizeof *numbers);
    for (uint32_t i = 0; numbers && i < other->count; i++) {
        numbers[i] = i < other->unmatched ? i : fm_outcomes_add(outcomes, fm_outcome_at(other, i));
        if (numbers[i] == FM_NONE) {
            fm_free(numbers);
            return NULL;
        }
    }
    return numbers;
}
