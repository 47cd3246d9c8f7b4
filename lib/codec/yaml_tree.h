/* A YAML document as a tree. An alias refers to its node and is never expanded, and tags have no
 * effect, so nothing in a document is ever run. */
#ifndef FM_CODEC_YAML_TREE_H
#define FM_CODEC_YAML_TREE_H

#include "base/context.h"
#include "base/span.h"

typedef struct fm_yaml fm_yaml;

/* Every call accepts the node 0, which stands for one that is absent. */
typedef int fm_yaml_node;

typedef enum fm_yaml_kind { FM_YAML_NULL, FM_YAML_SCALAR, FM_YAML_LIST, FM_YAML_MAP } fm_yaml_kind;

#define FM_YAML_ROOT 1

/* Parses the first document of UTF-8 text. Checks FM_LIMIT_NESTING, and bounds the aliases. */
fm_status fm_yaml_parse(const fm_context *context, fm_span text, const char *file, fm_yaml **yaml,
                        fm_error *err);
void fm_yaml_free(fm_yaml *yaml);

fm_yaml_kind fm_yaml_kind_of(const fm_yaml *yaml, fm_yaml_node node);
uint64_t fm_yaml_line(const fm_yaml *yaml, fm_yaml_node node);

/* A scalar as it was written; empty for anything else. */
fm_span fm_yaml_text(const fm_yaml *yaml, fm_yaml_node node);

/* The items of a list, or the entries of a map. A scalar counts as a list that holds itself. */
size_t fm_yaml_count(const fm_yaml *yaml, fm_yaml_node node);
fm_yaml_node fm_yaml_value(const fm_yaml *yaml, fm_yaml_node node, size_t index);
fm_yaml_node fm_yaml_key(const fm_yaml *yaml, fm_yaml_node map, size_t index);

/* The value of the last entry whose key is this one, in any letter case. */
fm_yaml_node fm_yaml_get(const fm_yaml *yaml, fm_yaml_node map, const char *key);

#endif
