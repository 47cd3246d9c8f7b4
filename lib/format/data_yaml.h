/* The data.yaml of YOLO datasets: class names, and where the pictures of each split are. */
#ifndef FM_FORMAT_DATA_YAML_H
#define FM_FORMAT_DATA_YAML_H

#include "codec/yaml_tree.h"
#include "format/plan.h"

typedef struct fm_data_yaml {
    const char *path;
    fm_yaml *tree;
} fm_data_yaml;

/* Parses the file. fm_yaml_free() the tree, after a failure too. */
fm_status fm_data_yaml_parse(const fm_plan *plan, const char *path, fm_data_yaml *yaml,
                             fm_error *err);

/* The same, and gives the plan the class names and keypoint shape that it still lacks. */
fm_status fm_data_yaml_open(fm_plan *plan, const char *path, fm_data_yaml *yaml, fm_error *err);

static inline fm_yaml_node fm_data_yaml_get(const fm_data_yaml *yaml, const char *key)
{
    return fm_yaml_get(yaml->tree, FM_YAML_ROOT, key);
}

static inline fm_place fm_data_yaml_place(const fm_data_yaml *yaml, fm_yaml_node node)
{
    return (fm_place){yaml->path, fm_yaml_line(yaml->tree, node)};
}

#endif
