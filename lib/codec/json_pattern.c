#include "codec/json_pattern.h"

/* The example is read again, inside the window, so nothing here can fail the reader. */
typedef struct learner {
    fm_json *json;
    fm_pattern *pattern;
    const char *literal; /* The start of the bytes that no step has yet. */
    bool fits;
} learner;

static void add_step(learner *self, size_t length, fm_step_kind kind)
{
    self->fits &= self->pattern->count < FM_PATTERN_STEPS;
    if (!self->fits)
        return;
    fm_step *step = &self->pattern->steps[self->pattern->count++];
    *step = (fm_step){
        .length = (uint32_t)length, .mask = (uint32_t)((UINT64_C(1) << length) - 1), .kind = kind};
    memcpy(step->literal, self->literal, length);
    self->literal += length;
}

/* Adds the steps for the bytes up to a value, and for the value. */
static void add_steps(learner *self, const char *value, fm_step_kind kind)
{
    while (self->fits && value - self->literal > FM_PATTERN_LITERAL)
        add_step(self, FM_PATTERN_LITERAL, FM_STEP_NOTHING);
    add_step(self, (size_t)(value - self->literal), kind);
}

static void learn_value(learner *self, fm_step_kind kind)
{
    const size_t quote = kind == FM_STEP_TEXT;
    add_steps(self, self->json->at + quote, kind);
    fm_json_skip(self->json);
    self->literal = self->json->at - quote;
}

static bool is_number(char first)
{
    return fm_is_digit(first) || first == '-';
}

/* Returns the first cell. */
static size_t learn_numbers(learner *self)
{
    fm_json *json = self->json;
    if (*json->at != '[') {
        self->fits &= is_number(*json->at);
        learn_value(self, FM_STEP_NUMBER);
        return self->pattern->count - 1;
    }
    size_t count = 0, first = 0;
    for (fm_json_enter_array(json); fm_json_next_item(json); count++) {
        self->fits &= is_number(*json->at);
        learn_value(self, FM_STEP_NUMBER);
        first = count == 0 ? self->pattern->count - 1 : first;
    }
    self->fits &= count > 0 && first + count == self->pattern->count;
    return first;
}

static bool is_off(fm_span value)
{
    static const char *const SPELLINGS[] = {"0", "false", "null", "[]", "{}"};
    for (size_t i = 0; i < FM_LENGTH(SPELLINGS); i++) {
        if (fm_span_is(value, SPELLINGS[i]))
            return true;
    }
    return false;
}

/* Returns the member's first cell. */
static size_t learn_member(learner *self, fm_json_field field)
{
    fm_json *json = self->json;
    const char first = fm_json_peek(json);
    const char *start = json->at;
    if (field == FM_FIELD_NUMBERS)
        return learn_numbers(self);
    if (field == FM_FIELD_ID || field == FM_FIELD_TEXT) {
        self->fits &= first == '"' || (field == FM_FIELD_ID && fm_is_digit(first));
        learn_value(self, first == '"' ? FM_STEP_TEXT : FM_STEP_INTEGER);
        return self->pattern->count - 1;
    }

    if (field == FM_FIELD_UNUSED && is_number(first)) {
        learn_value(self, FM_STEP_NUMBER);
    } else if (field == FM_FIELD_UNUSED && (first == '"' || first == '[' || first == '{')) {
        learn_value(self, FM_STEP_SKIP);
    } else {
        fm_json_skip(json);
        self->fits &=
            field == FM_FIELD_UNUSED ||
            (field == FM_FIELD_OFF && is_off((fm_span){start, (size_t)(json->at - start)}));
    }
    return FM_JSON_NO_CELL;
}

static size_t held_behind(const fm_json *json)
{
    return json->status == FM_OK && json->at < json->end ? (size_t)(json->at - json->window.at) : 0;
}

void fm_json_learn_pattern(fm_json *json, uint64_t previous_end, const fm_json_fields *fields,
                           fm_json_rows *rows)
{
    rows->pattern.count = 0;
    const uint64_t length = fm_json_tell(json) - previous_end;
    if (length > held_behind(json))
        return;
    for (size_t i = 0; i < FM_JSON_MOST_FIELDS; i++)
        rows->cell_of[i] = FM_JSON_NO_CELL;
    json->at -= length;

    learner self = {json, &rows->pattern, json->at, true};
    fm_json_next_item(json);
    for (fm_json_member it = fm_json_members(fields->names); fm_json_next_member(json, &it);) {
        rows->pattern.deepest = json->depth_limit - json->depth;
        if (it.key == FM_JSON_OTHER)
            learn_member(&self, fields->others);
        else
            rows->cell_of[it.key] = learn_member(&self, fields->by_key[it.key]);
    }
    add_steps(&self, json->at, FM_STEP_NOTHING);
    if (!self.fits || rows->cell_of[fields->required] == FM_JSON_NO_CELL)
        rows->pattern.count = 0;
}

void fm_json_match_pattern(const fm_json *json, uint64_t stop, fm_json_rows *rows)
{
    const uint64_t offset = fm_json_tell(json);
    rows->count = 0;
    if (rows->pattern.count == 0 || offset > stop || held_behind(json) < FM_PATTERN_MARGIN)
        return;
    const size_t unread = fm_min((size_t)(json->end - json->at), FM_JSON_WINDOW);
    const size_t reach = stop - offset < unread ? (size_t)(stop - offset) : unread;
    rows->text = json->at;
    rows->count =
        json->patterns->rows(&rows->pattern, json->at, json->at + reach, json->end, rows->at);
}
