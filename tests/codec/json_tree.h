/* Reads a value into the tree that jansson would make of it. */
#ifndef FM_TESTS_JSON_TREE_H
#define FM_TESTS_JSON_TREE_H

#include <stdlib.h>

#include <jansson.h>

#include "codec/json.h"
#include "codec/number.h"

enum { JANSSON_FLAGS = JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL };

static json_t *read_word(fm_json *json)
{
    const fm_span word = fm_json_scalar(json);
    double number;
    if (fm_number_parse(word, &number))
        return json_real(number);
    return fm_span_is(word, "null") ? json_null() : json_boolean(fm_span_is(word, "true"));
}

static json_t *read_tree(fm_json *json) /* NOLINT(misc-no-recursion) */
{
    const char first = fm_json_peek(json);
    if (first == '"') {
        const fm_span text = fm_json_string(json);
        return json_stringn(text.at, text.length);
    }
    if (first != '[' && first != '{')
        return fm_is_digit(first) ? json_real(fm_json_finite(json)) : read_word(json);

    json_t *tree = first == '[' ? json_array() : json_object();
    if (first == '[') {
        for (fm_json_enter_array(json); fm_json_next_item(json);)
            json_array_append_new(tree, read_tree(json));
        return tree;
    }
    for (fm_json_member it = fm_json_members(fm_json_no_names); fm_json_next_member(json, &it);) {
        char *name = strndup(it.name.at, it.name.length);
        json_object_set_new(tree, name, read_tree(json));
        free(name);
    }
    return tree;
}

#endif
