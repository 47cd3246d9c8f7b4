/* A pull reader of JSON, which holds only a small window of its source.
 *
 *     for (fm_json_member member = fm_json_members(KEYS); fm_json_next_member(json, &member);) {
 *         if (member.key == SCORE)
 *             score = fm_json_finite(json);
 *         else
 *             fm_json_skip(json);
 *     }
 *
 * Failure sticks: after it every loop ends and every value is empty, so a caller reads on and asks
 * for `status` at its end. Text that a call returns lasts until the next call.
 *
 * Beyond RFC 8259 it takes a byte-order mark, Python's NaN and Infinity, and every number of
 * codec/number.h. Of a skipped value it checks only that quotes and brackets close.
 */
#ifndef FM_CODEC_JSON_H
#define FM_CODEC_JSON_H

#include "base/digits.h"
#include "base/source.h"
#include "base/tally.h"
#include "kernel/pattern.h"
#include "kernel/skip.h"

enum {
    FM_JSON_WINDOW = 64 << 10,
    FM_JSON_PADDING = 64,
    FM_JSON_LEAD_BYTES = 32,
    FM_JSON_LEAD_DEPTHS = 4,
    FM_JSON_LEAD_POSITIONS = 16
};

/* What a member's `key` is if it is not an index of the names. */
enum { FM_JSON_OTHER = -1, FM_JSON_END = -2 };

/* All that lay between one member's value and the next, such as `, "score": `. Records repeat their
 * keys and their spacing, so the next record most likely has the same bytes in the same position,
 * and one compare takes the place of tokenising and looking up. */
typedef struct fm_json_lead {
    char bytes[FM_JSON_LEAD_BYTES], mask[FM_JSON_LEAD_BYTES];
    const char *const *names; /* The list that `key` indexes. */
    fm_span name;
    unsigned length;
    int key;
} fm_json_lead;

/* Zero it once; it may then be started on one source after another. It may not be moved. */
typedef struct fm_json {
    const char *at, *end; /* The unread part of the window, which FM_JSON_PADDING zeros follow. */
    uint64_t end_offset;  /* Where in the source the window ends. */
    uint64_t limit;       /* The source is taken to end here. */
    size_t window_bytes;  /* How much to read at a time. */
    size_t depth, depth_limit;
    bool at_first_item;

    fm_status status;
    fm_error *err;
    const char *record_noun; /* If not NULL, messages name the record: "annotation 17". */
    size_t record;

    const fm_context *context;
    const fm_source *source;
    const fm_skip_kernels *skips;
    const fm_pattern_kernels *patterns;
    fm_buffer window, text, key;
    fm_json_lead leads[FM_JSON_LEAD_DEPTHS][FM_JSON_LEAD_POSITIONS], spare_lead;
} fm_json;

typedef struct fm_json_member {
    const char *const *names;
    unsigned position;
    int key;
    fm_span name; /* Lasts until the next member of any object. */
} fm_json_member;

typedef FM_VECTOR(double) fm_json_numbers;

/* ---- The source */

void fm_json_start(fm_json *json, const fm_context *context, const fm_source *source,
                   fm_error *err);

/* Refuses anything that follows the value, and returns the status. */
fm_status fm_json_finish(fm_json *json);
void fm_json_release(fm_json *json);

static inline uint64_t fm_json_tell(const fm_json *json)
{
    return json->end_offset - (uint64_t)(json->end - json->at);
}

/* Goes to a value, or to the end of one, at the present depth. */
void fm_json_seek(fm_json *json, uint64_t offset);

/* Lengthens the window, keeping what is unread. False at the end of the source. */
bool fm_json_refill(fm_json *json);

/* ---- Failures and oddities. Finding a line rereads the source, so only these do it. */

/* Adds the place and the nearby text to "cause; remedy". The first failure is the one kept. */
void fm_json_refuse(fm_json *json, const char *format, ...) FM_PRINTF(2, 3);

/* Refuses what comes next for not being `wanted`, such as "a number". */
void fm_json_refuse_token(fm_json *json, const char *wanted);

/* Adopts the status of a call that wrote to json->err, giving its message a place. */
void fm_json_adopt(fm_json *json, fm_status status);

/* Fails for want of memory unless `ok`, which it returns. */
FM_INLINE bool fm_json_allocated(fm_json *json, bool ok)
{
    if (!ok && json->status == FM_OK)
        fm_json_adopt(json, fm_fail_memory(json->err));
    return ok;
}

void fm_json_tally(fm_json *json, fm_tally *tally, const fm_oddity *oddity);

/* ---- Values */

/* Passes white space, and returns the first byte of the next token, or 0 at the end. */
char fm_json_peek_far(fm_json *json);

FM_INLINE char fm_json_peek(fm_json *json)
{
    return FM_LIKELY((signed char)*json->at > ' ') ? *json->at : fm_json_peek_far(json);
}

void fm_json_skip(fm_json *json);

/* Takes the next value only if it is null. */
bool fm_json_null(fm_json *json);

/* A string, unescaped and checked to be UTF-8. */
fm_span fm_json_string(fm_json *json);

/* A string as it is written, for producers that forget to escape it. */
fm_span fm_json_raw_string(fm_json *json);

/* A string, or the spelling of a number, true, false or null. */
fm_span fm_json_scalar(fm_json *json);

/* These two take any spelling: 1, 1.0, "1" or true. */
double fm_json_finite_far(fm_json *json);
int64_t fm_json_integer_far(fm_json *json);

FM_INLINE double fm_json_finite(fm_json *json)
{
    double value = 0;
    const char *past = fm_plain_number(json->at, &value);
    if (!FM_LIKELY(past && past < json->end))
        return fm_json_finite_far(json);
    json->at = past;
    return value;
}

/* Takes the next value only if it is plain digits. */
FM_INLINE bool fm_json_plain_integer(fm_json *json, int64_t *value)
{
    const char *past = fm_plain_integer(json->at, value);
    if (!FM_LIKELY(past && past < json->end && *past != '.' && (*past | ('a' - 'A')) != 'e'))
        return false;
    json->at = past;
    return true;
}

FM_INLINE int64_t fm_json_integer(fm_json *json)
{
    int64_t value;
    return fm_json_plain_integer(json, &value) ? value : fm_json_integer_far(json);
}

/* Appends the numbers of an array, and of those inside it. */
void fm_json_append_numbers(fm_json *json, fm_json_numbers *numbers);

/* ---- Arrays: for (fm_json_enter_array(json); fm_json_next_item(json);) reads each item. */

void fm_json_refuse_depth(fm_json *json, size_t depth);

FM_INLINE void fm_json_descend(fm_json *json)
{
    if (++json->depth > json->depth_limit)
        fm_json_refuse_depth(json, json->depth);
}

FM_INLINE void fm_json_enter_array(fm_json *json)
{
    if (!FM_LIKELY(fm_json_peek(json) == '[')) {
        fm_json_refuse_token(json, "a list");
        return;
    }
    json->at++;
    json->at_first_item = true;
    fm_json_descend(json);
}

/* If true, the reader stands on the item's first byte. */
FM_INLINE bool fm_json_next_item(fm_json *json)
{
    const char next = fm_json_peek(json);
    const bool first = json->at_first_item;
    json->at_first_item = false;
    if (next == ']') {
        json->at++;
        json->depth--;
        return false;
    }
    if (next == ',' && !first) {
        if (*++json->at == ' ')
            json->at++;
        fm_json_peek(json);
    } else if (!first) {
        fm_json_refuse_token(json, "',' or ']'");
    }
    return json->status == FM_OK;
}

/* ---- Objects */

/* `names` is a static list that ends in NULL. */
FM_INLINE fm_json_member fm_json_members(const char *const *names)
{
    return (fm_json_member){.names = names};
}

/* For objects whose keys are data. */
extern const char *const fm_json_no_names[];

/* Tokenises a lead, and keeps it in `lead` if it fits. */
const fm_json_lead *fm_json_learn_lead(fm_json *json, fm_json_lead *lead, const char *const *names,
                                       bool first);

FM_INLINE bool fm_json_lead_is_at(const fm_json_lead *lead, const char *at)
{
    typedef uint64_t half __attribute__((vector_size(FM_JSON_LEAD_BYTES / 2)));
    half differences = {0};
    for (size_t i = 0; i < FM_JSON_LEAD_BYTES; i += sizeof(half)) {
        half found, known, mask;
        memcpy(&found, at + i, sizeof found);
        memcpy(&known, lead->bytes + i, sizeof known);
        memcpy(&mask, lead->mask + i, sizeof mask);
        differences |= (found ^ known) & mask;
    }
    return (differences[0] | differences[1]) == 0;
}

/* If true, the caller must read or skip the member's value. */
FM_INLINE bool fm_json_next_member(fm_json *json, fm_json_member *member)
{
    const bool first = member->position == 0;
    if (first)
        fm_json_descend(json);
    fm_json_lead *expected = &json->leads[json->depth % FM_JSON_LEAD_DEPTHS][member->position];
    const fm_json_lead *lead = expected;
    if (FM_LIKELY(lead->names == member->names && fm_json_lead_is_at(lead, json->at)))
        json->at += lead->length;
    else
        lead = fm_json_learn_lead(json, expected, member->names, first);

    member->position += member->position < FM_JSON_LEAD_POSITIONS - 1;
    member->key = lead->key;
    member->name = lead->name;
    if (lead->key != FM_JSON_END)
        return true;
    json->depth--;
    return false;
}

#endif
