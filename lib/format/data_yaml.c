#include "format/data_yaml.h"

#include <inttypes.h>

#include "codec/number.h"
#include "codec/text.h"

/* Bounds what `nc` alone, or aliases of one long name, can make us allocate. */
enum { MOST_CLASSES = 1 << 20, LONGEST_NAME = 1024 };

static bool read_integer(const fm_data_yaml *yaml, fm_yaml_node node, int64_t least, int64_t most,
                         int64_t *value)
{
    return fm_integer_parse(fm_yaml_text(yaml->tree, node), value) && *value >= least &&
           *value <= most;
}

/* A map lists its names in any order. */
static fm_status order_names(const fm_data_yaml *yaml, fm_yaml_node names, fm_yaml_node *ordered,
                             fm_error *err)
{
    const size_t count = fm_yaml_count(yaml->tree, names);
    for (size_t i = 0; i < count; i++) {
        const fm_yaml_node key = fm_yaml_key(yaml->tree, names, i);
        int64_t index = (int64_t)i;
        if (key && (!read_integer(yaml, key, 0, (int64_t)count - 1, &index) || ordered[index]))
            return fm_refuse(err, fm_data_yaml_place(yaml, key),
                             "the keys of `names` must be 0 to %zu, once each; renumber them",
                             count - 1);
        ordered[index] = fm_yaml_value(yaml->tree, names, i);
    }
    return FM_OK;
}

static fm_status add_name(const fm_data_yaml *yaml, fm_yaml_node node, fm_list *names,
                          fm_error *err)
{
    const fm_span name = fm_span_trim(fm_yaml_text(yaml->tree, node));
    if (name.length > LONGEST_NAME || fm_yaml_kind_of(yaml->tree, node) > FM_YAML_SCALAR)
        return fm_refuse(err, fm_data_yaml_place(yaml, node),
                         "this is not a class name; write `names: [apple, pear]`");
    return fm_allocated(fm_list_add(names, name), err);
}

static fm_status read_names(const fm_data_yaml *yaml, fm_list *names, fm_error *err)
{
    const fm_yaml_node list = fm_data_yaml_get(yaml, "names");
    const fm_yaml_node nc = fm_data_yaml_get(yaml, "nc");
    const size_t named = fm_yaml_count(yaml->tree, list);
    int64_t count = (int64_t)named;
    if (fm_yaml_count(yaml->tree, nc) > 0 && !read_integer(yaml, nc, 1, MOST_CLASSES, &count))
        return fm_refuse(err, fm_data_yaml_place(yaml, nc),
                         "`nc` must be the number of classes, from 1 to %d", MOST_CLASSES);
    if (named > 0 && (size_t)count != named)
        return fm_refuse(err, fm_data_yaml_place(yaml, nc),
                         "`nc` is %" PRId64 " but `names` has %zu; correct one of them", count,
                         named);

    fm_yaml_node *ordered = fm_alloc_zeroed((size_t)count, sizeof *ordered);
    fm_status status = ordered ? order_names(yaml, list, ordered, err) : fm_fail_memory(err);
    for (int64_t i = 0; status == FM_OK && i < count; i++)
        status = add_name(yaml, ordered[i], names, err);
    fm_free(ordered);
    return status;
}

static fm_status read_keypoint_shape(const fm_data_yaml *yaml, uint32_t shape[2], fm_error *err)
{
    const fm_yaml_node node = fm_data_yaml_get(yaml, "kpt_shape");
    const size_t count = fm_yaml_count(yaml->tree, node);
    if (count == 0 || shape[0] > 0)
        return FM_OK;
    int64_t points;
    int64_t values;
    if (count != 2 ||
        !read_integer(yaml, fm_yaml_value(yaml->tree, node, 0), 1, UINT16_MAX, &points) ||
        !read_integer(yaml, fm_yaml_value(yaml->tree, node, 1), 2, 3, &values))
        return fm_refuse(err, fm_data_yaml_place(yaml, node),
                         "`kpt_shape` must be the number of keypoints and 2 or 3, as in [17, 3]");
    shape[0] = (uint32_t)points;
    shape[1] = (uint32_t)values;
    return FM_OK;
}

fm_status fm_data_yaml_parse(const fm_plan *plan, const char *path, fm_data_yaml *yaml,
                             fm_error *err)
{
    *yaml = (fm_data_yaml){.path = path};
    fm_buffer text = {0};
    fm_status status = fm_text_read(plan->context, path, plan->options.encoding, &text, err);
    if (status == FM_OK)
        status = fm_yaml_parse(plan->context, fm_buffer_span(&text), path, &yaml->tree, err);
    fm_buffer_release(&text);
    return status;
}

fm_status fm_data_yaml_open(fm_plan *plan, const char *path, fm_data_yaml *yaml, fm_error *err)
{
    FM_TRY(fm_data_yaml_parse(plan, path, yaml, err));
    if (fm_list_count(&plan->names) == 0)
        FM_TRY(read_names(yaml, &plan->names, err));
    return read_keypoint_shape(yaml, plan->options.keypoint_shape, err);
}
