/* The JSON reader's window, and the structure between its values. */
#include "codec/json.h"

const char *const fm_json_no_names[] = {NULL};

/* The window of a reader that has read nothing yet, or has failed. */
static const char NOTHING[FM_JSON_PADDING];

void fm_json_start(fm_json *json, const fm_context *context, const fm_source *source, fm_error *err)
{
    json->at = json->end = NOTHING;
    json->end_offset = 0;
    json->limit = source->size;
    json->window_bytes = FM_JSON_WINDOW;
    json->depth = 0;
    json->depth_limit = (size_t)fm_context_limit(context, FM_LIMIT_NESTING);
    json->at_first_item = false;
    json->status = FM_OK;
    json->err = err;
    json->record_noun = NULL;
    json->context = context;
    json->source = source;
    json->skips = FM_KERNEL_PICK(skip, fm_context_cpu_level(context));
    json->patterns = FM_KERNEL_PICK(pattern, fm_context_cpu_level(context));
}

fm_status fm_json_finish(fm_json *json)
{
    fm_json_peek(json);
    if (json->at != json->end)
        fm_json_refuse_token(json, "the end of the file");
    return json->status;
}

void fm_json_release(fm_json *json)
{
    fm_buffer_release(&json->window);
    fm_buffer_release(&json->text);
    fm_buffer_release(&json->key);
}

void fm_json_seek(fm_json *json, uint64_t offset)
{
    if (json->status != FM_OK)
        return;
    const size_t held = json->end == NOTHING ? 0 : (size_t)(json->end - json->window.at);
    if (offset <= json->end_offset && json->end_offset - offset <= held) {
        json->at = json->end - (json->end_offset - offset);
    } else {
        json->at = json->end = NOTHING;
        json->end_offset = offset;
    }
    json->at_first_item = false;
}

bool fm_json_refill(fm_json *json)
{
    if (json->status != FM_OK || json->end_offset >= json->limit)
        return false;

    /* Reading as much again as is kept makes a long token cost linear time. */
    const size_t kept = (size_t)(json->end - json->at);
    const uint64_t left = json->limit - json->end_offset;
    const size_t wanted = fm_max(json->window_bytes, kept);
    const size_t added = left < wanted ? (size_t)left : wanted;
    if (kept > 0)
        memmove(json->window.at, json->at, kept);
    json->at = json->end = NOTHING;
    json->window.length = kept;
    char *room = fm_buffer_room(&json->window, added + FM_JSON_PADDING);
    if (!room)
        return fm_json_allocated(json, false);

    json->status = fm_source_read(json->source, json->end_offset, room, added, json->err);
    if (json->status != FM_OK)
        return false;
    memset(room + added, 0, FM_JSON_PADDING);
    json->at = json->window.at;
    json->end = room + added;
    json->end_offset += added;
    return true;
}

static const char *past_space(const char *at)
{
    while (*at == '\n' || *at == '\r' || *at == '\t' || *at == ' ') {
        const uint64_t others = fm_word_at(++at) ^ FM_EVERY_BYTE(' ');
        at += others ? __builtin_ctzll(others) / 8 : FM_WORD_BYTES;
    }
    return at;
}

static bool pass_byte_order_mark(fm_json *json)
{
    static const char MARK[] = "\xef\xbb\xbf";
    if (*json->at != MARK[0] || fm_json_tell(json) != 0)
        return false;
    while ((size_t)(json->end - json->at) < strlen(MARK) && fm_json_refill(json))
        continue;
    const bool found = memcmp(json->at, MARK, strlen(MARK)) == 0;
    json->at += found ? strlen(MARK) : 0;
    return found;
}

char fm_json_peek_far(fm_json *json)
{
    do
        json->at = past_space(json->at);
    while (json->at == json->end ? fm_json_refill(json) : pass_byte_order_mark(json));
    return *json->at;
}

void fm_json_skip(fm_json *json)
{
    const char first = fm_json_peek(json);
    if (first != '"' && first != '[' && first != '{') {
        fm_json_scalar(json);
        return;
    }

    fm_skip skip = {0};
    const char *past;
    do {
        past = json->skips->value(json->at, (size_t)(json->end - json->at), &skip);
        json->at = past ? past : json->end;
    } while (!past && fm_json_refill(json));

    if (json->depth + skip.deepest > json->depth_limit)
        fm_json_refuse_depth(json, json->depth + skip.deepest);
    else if (!past)
        fm_json_refuse_token(json, skip.in_string ? "a closing quote" : "a closing bracket");
}

static bool take(fm_json *json, char token, const char *wanted)
{
    if (fm_json_peek(json) == token)
        json->at++;
    else
        fm_json_refuse_token(json, wanted);
    return json->status == FM_OK;
}

static int index_of(const char *const *names, fm_span name)
{
    for (int i = 0; names[i]; i++) {
        if (fm_span_is(name, names[i]))
            return i;
    }
    return FM_JSON_OTHER;
}

/* Reads up to the next member's value, leaving its name in json->key, or past the closing brace. */
static int read_lead(fm_json *json, const char *const *names, bool first)
{
    fm_buffer_truncate(&json->key, 0);
    if (first && !take(json, '{', "an object"))
        return FM_JSON_END;
    if (fm_json_peek(json) == '}') {
        json->at++;
        return FM_JSON_END;
    }
    if (!first && !take(json, ',', "',' or '}'"))
        return FM_JSON_END;

    fm_buffer_put_span(&json->key, fm_json_string(json));
    if (!fm_json_allocated(json, !json->key.failed) || !take(json, ':', "':'"))
        return FM_JSON_END;
    fm_json_peek(json);
    return json->status == FM_OK ? index_of(names, fm_buffer_span(&json->key)) : FM_JSON_END;
}

const fm_json_lead *fm_json_learn_lead(fm_json *json, fm_json_lead *lead, const char *const *names,
                                       bool first)
{
    const char *start = json->at;
    const uint64_t window = json->end_offset;
    const int key = read_lead(json, names, first);
    const fm_span name = fm_buffer_span(&json->key);

    const bool in_one_window = json->status == FM_OK && json->end_offset == window;
    const size_t length = in_one_window ? (size_t)(json->at - start) : SIZE_MAX;
    if (length > FM_JSON_LEAD_BYTES || memchr(start, '\\', length)) {
        json->spare_lead.key = key;
        json->spare_lead.name = name;
        return &json->spare_lead;
    }

    *lead = (fm_json_lead){.names = names, .length = (unsigned)length, .key = key};
    memcpy(lead->bytes, start, length);
    memset(lead->mask, 0xff, length);
    const char *quote = memchr(lead->bytes, '"', length);
    lead->name = (fm_span){quote ? quote + 1 : lead->bytes, name.length};
    return lead;
}
