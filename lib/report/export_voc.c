/* Pascal VOC, with coordinates as they are: counted from 0, and not rounded. */
#include <inttypes.h>

#include "codec/number_writer.h"
#include "report/escape.h"
#include "report/export.h"

static void put_text(fm_buffer *out, const char *indent, const char *name, fm_span text)
{
    fm_buffer_printf(out, "%s<%s>", indent, name);
    fm_put_escaped(out, FM_OUTPUT_HTML, text);
    fm_buffer_printf(out, "</%s>%s", name, *indent ? "\n" : "");
}

static void put_number(fm_buffer *out, const char *indent, const char *name, double value)
{
    char digits[FM_NUMBER_SIZE];
    put_text(out, indent, name, (fm_span){digits, fm_spell_double(value, digits)});
}

static bool is_standard(fm_span key)
{
    return fm_span_is(key, "pose") || fm_span_is(key, "truncated") || fm_span_is(key, "occluded");
}

/* Attributes that VOC has no element for are listed as CVAT lists them. */
static void put_attributes(const fm_dataset *dataset, size_t object, fm_buffer *out)
{
    size_t count, others = 0;
    const fm_attribute *attributes = fm_dataset_attributes_of(dataset, object, &count);
    for (size_t i = 0; i < count; i++) {
        const fm_span key = fm_strings_span(&dataset->strings, attributes[i].key);
        if (is_standard(key))
            put_text(out, "    ", key.at, fm_strings_span(&dataset->strings, attributes[i].value));
    }
    for (size_t i = 0; i < count; i++) {
        const fm_span key = fm_strings_span(&dataset->strings, attributes[i].key);
        if (is_standard(key) || fm_span_is(key, "difficult"))
            continue;
        fm_buffer_printf(out, "%s      <attribute>", others++ ? "" : "    <attributes>\n");
        put_text(out, "", "name", key);
        put_text(out, "", "value", fm_strings_span(&dataset->strings, attributes[i].value));
        fm_buffer_put(out, "</attribute>\n");
    }
    fm_buffer_put(out, others ? "    </attributes>\n" : "");
}

static void put_object(fm_export *it, const fm_export_object *object)
{
    fm_buffer *out = &it->text;
    const fm_box box = object->row.box;
    fm_buffer_put(out, "  <object>\n");
    put_text(out, "    ", "name", fm_export_class_name(it, object));
    put_number(out, "    ", "difficult", fm_is_set_aside(object->row.flags));
    if (!isnan(object->row.score))
        put_number(out, "    ", "score", object->row.score);
    fm_buffer_put(out, "    <bndbox>\n");
    put_number(out, "      ", "xmin", box.x);
    put_number(out, "      ", "ymin", box.y);
    put_number(out, "      ", "xmax", box.x + box.w);
    put_number(out, "      ", "ymax", box.y + box.h);
    fm_buffer_put(out, "    </bndbox>\n");
    put_attributes(it->dataset, object->index, out);
    fm_buffer_put(out, "  </object>\n");
}

static fm_status write_image(fm_export *it, const fm_export_image *image)
{
    fm_buffer *out = &it->text;
    fm_buffer_put(out, "<annotation>\n");
    put_text(out, "  ", "filename", fm_path_name(fm_export_text(it, image->name)));
    fm_buffer_printf(out,
                     "  <size>\n    <width>%" PRIu32 "</width>\n    <height>%" PRIu32
                     "</height>\n    <depth>3</depth>\n  </size>\n",
                     image->width, image->height);
    for (fm_export_object object = {0}; fm_export_next(it, image, &object);)
        put_object(it, &object);
    fm_buffer_put(out, "</annotation>\n");
    return FM_OK;
}

const fm_writer fm_writer_voc = {
    .name = "voc",
    .extension = "xml",
    .holds = FM_HOLDS_DIFFICULT | FM_HOLDS_ATTRIBUTES,
    .image = write_image,
};
