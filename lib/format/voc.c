/* Pascal VOC: an XML file an image, with an <object> for each box.
 *
 * Only an object's direct children are read, since a <part> has a name and a box of its own. The
 * file's stem is the image: <filename> goes stale when files are renamed. */
#include "dataset/lookup.h"
#include "format/xml_common.h"

static const fm_oddity STALE_NAME = {"stale-name", "files whose <filename> is not their own stem",
                                     "each was taken for the image with its own stem"};

static fm_confidence recognize(const fm_file_sample *sample)
{
    if (!fm_xml_is_annotation(sample))
        return FM_FOREIGN;
    return fm_span_find(sample->bytes, "<xmin>") ? FM_CERTAIN : FM_POSSIBLE;
}

static fm_status read_numbers(const fm_xml_reader *reader, fm_xml_node node,
                              const char *const *names, size_t count, double *values)
{
    const fm_xml *xml = &reader->xml;
    for (size_t i = 0; i < count; i++)
        FM_TRY(fm_xml_number(xml, node, names[i], fm_xml_child_text(xml, node, names[i]),
                             &values[i], reader->err));
    return FM_OK;
}

static fm_status read_box(const fm_xml_reader *reader, fm_xml_node node, double degrees,
                          fm_object *object)
{
    static const char *const NAMES[] = {"xmin", "ymin", "xmax", "ymax"};
    double corners[4];
    FM_TRY(read_numbers(reader, node, NAMES, 4, corners));
    for (size_t axis = 0; reader->input->options->one_based && axis < 2; axis++)
        corners[corners[axis] <= corners[axis + 2] ? axis : axis + 2] -= 1;
    return fm_xml_set_box(reader, node, corners, degrees, object);
}

/* roLabelImg's: the angle is in radians. */
static fm_status read_turned_box(const fm_xml_reader *reader, fm_xml_node node, fm_object *object)
{
    enum { X, Y, W, H, ANGLE };
    static const char *const NAMES[] = {"cx", "cy", "w", "h", "angle"};
    double it[FM_LENGTH(NAMES)];
    FM_TRY(read_numbers(reader, node, NAMES, FM_LENGTH(NAMES), it));
    const double corners[] = {it[X] - it[W] / 2, it[Y] - it[H] / 2, it[X] + it[W] / 2,
                              it[Y] + it[H] / 2};
    return fm_xml_set_box(reader, node, corners, it[ANGLE] * 180 / M_PI, object);
}

/* <x1>, <y1>, <x2>, ... Any other kind of <polygon> has no points. */
static fm_status read_polygon(fm_xml_reader *reader, fm_xml_node polygon, fm_object *object)
{
    const fm_xml *xml = &reader->xml;
    reader->numbers.count = 0;
    for (fm_xml_node node = 0; fm_xml_each(xml, polygon, NULL, &node);) {
        if (fm_xml_name(xml, node).at[0] != "xy"[reader->numbers.count % 2])
            break;
        double value;
        FM_TRY(fm_xml_number(xml, node, "the value", fm_xml_text(xml, node), &value, reader->err));
        FM_TRY(fm_allocated(FM_PUSH(reader->numbers, value), reader->err));
    }
    return fm_xml_set_polygon(reader, polygon, reader->numbers.at, reader->numbers.count / 2,
                              object);
}

static fm_status read_geometry(fm_xml_reader *reader, fm_xml_node node, double degrees,
                               fm_object *object)
{
    const fm_xml *xml = &reader->xml;
    const fm_xml_node polygon = fm_xml_child(xml, node, "polygon");
    fm_xml_node box = fm_xml_child(xml, node, "bndbox");
    box = box ? box : fm_xml_child(xml, node, "bbox");
    if (polygon && (!box || fm_xml_child(xml, polygon, "x1")))
        FM_TRY(read_polygon(reader, polygon, object));
    if (box && fm_xml_next(xml, box, "bndbox"))
        return fm_refuse(reader->err, fm_xml_place(xml, node),
                         "the <object> has several boxes; give each an <object> of its own");
    if (box)
        return read_box(reader, box, degrees, object);
    if (fm_xml_child(xml, node, "robndbox"))
        return read_turned_box(reader, fm_xml_child(xml, node, "robndbox"), object);
    return polygon ? FM_OK
                   : fm_refuse(reader->err, fm_xml_place(xml, node),
                               "the <object> has no <bndbox>; add one, or remove the object");
}

/* CVAT's export lists its own attributes, the box's rotation among them. */
static fm_status read_attributes(const fm_xml_reader *reader, fm_xml_node node, double *degrees,
                                 fm_object *object)
{
    const fm_xml *xml = &reader->xml;
    for (fm_xml_node child = 0; fm_xml_each(xml, node, NULL, &child);) {
        const fm_span key = fm_xml_name(xml, child), value = fm_xml_text(xml, child);
        if (!fm_span_is(key, "name") && !fm_span_is(value, "Unspecified"))
            FM_TRY(fm_xml_set_attribute(reader, child, key, value, object));
    }
    for (fm_xml_node child = 0;
         fm_xml_each(xml, fm_xml_child(xml, node, "attributes"), "attribute", &child);) {
        const fm_span key = fm_xml_child_text(xml, child, "name");
        const fm_span value = fm_xml_child_text(xml, child, "value");
        FM_TRY(fm_span_is(key, "rotation")
                   ? fm_xml_number(xml, child, "the rotation", value, degrees, reader->err)
                   : fm_xml_set_attribute(reader, child, key, value, object));
    }
    return FM_OK;
}

static fm_status read_object(fm_xml_reader *reader, fm_xml_node node, uint32_t image)
{
    fm_object object = fm_object_of(image, 0, (fm_box){0});
    double degrees = 0;
    FM_TRY(read_attributes(reader, node, &degrees, &object));
    FM_TRY(read_geometry(reader, node, degrees, &object));
    return fm_xml_push(reader, fm_xml_child_text(&reader->xml, node, "name"), &object);
}

static fm_status read_image(const fm_xml_reader *reader, uint32_t image)
{
    const fm_xml *xml = &reader->xml;
    const fm_xml_node size = fm_xml_child(xml, xml->root, "size");
    FM_TRY(fm_xml_set_size(reader, size, fm_xml_child_text(xml, size, "width"),
                           fm_xml_child_text(xml, size, "height"), image));

    const fm_xml_node file = fm_xml_child(xml, xml->root, "filename");
    const fm_span name = fm_path_name(fm_xml_text(xml, file));
    const fm_span stem = fm_path_name(reader->input->key);
    if (stem.length == 0 || fm_span_equal(fm_name_stem(name), stem))
        return fm_allocated(
            fm_dataset_set_text(reader->dataset, &reader->dataset->images.at[image].name, name),
            reader->err);
    if (name.length > 0)
        fm_xml_tally(reader, &STALE_NAME, file);
    return FM_OK;
}

/* Objects that are wrapped in some other element would be missed in silence. */
static fm_status check_layout(const fm_xml_reader *reader)
{
    const fm_xml *xml = &reader->xml;
    if (fm_xml_child(xml, xml->root, "object"))
        return FM_OK;
    const fm_span root = fm_xml_name(xml, xml->root);
    bool foreign = !fm_span_is(root, "annotation") && !fm_span_is(root, "annotations");
    for (fm_xml_node node = xml->root; node < xml->elements.count; node++) {
        const fm_span name = fm_xml_name(xml, node);
        foreign |=
            fm_span_is(name, "object") || fm_span_is(name, "xmin") || fm_span_is(name, "box");
    }
    return foreign ? fm_refuse(reader->err, fm_xml_place(xml, xml->root),
                               "this is not Pascal VOC, whose <annotation> holds each <object> "
                               "directly; move the file away, or export it as VOC")
                   : FM_OK;
}

static fm_status read_voc(fm_input *input, fm_dataset *dataset, fm_error *err)
{
    fm_xml_reader *reader;
    FM_TRY(fm_xml_reader_start(input, dataset, &reader, err));
    FM_TRY(check_layout(reader));
    const uint32_t image = fm_input_image(input, dataset);
    FM_TRY(fm_allocated(image != FM_NONE, err));
    FM_TRY(read_image(reader, image));
    for (fm_xml_node node = 0; fm_xml_each(&reader->xml, reader->xml.root, "object", &node);)
        FM_TRY(read_object(reader, node, image));
    return FM_OK;
}

/* A box that starts at 0 shows that the files do not count from 1. */
static fm_status finish(const fm_loaded *loaded, fm_dataset *dataset, fm_error *err)
{
    bool from_zero = dataset->objects.count == 0;
    for (size_t i = 0; i < dataset->objects.count && !from_zero; i++)
        from_zero = dataset->objects.box[i].x < 1 || dataset->objects.box[i].y < 1;
    if (from_zero || loaded->options->one_based)
        return FM_OK;
    return fm_context_add_note(loaded->context, err, "voc-coordinates",
                               "%s: coordinates were taken as written; give --one-based if they "
                               "count pixels from 1, as the original Pascal VOC does",
                               fm_dataset_source(dataset));
}

const fm_format fm_format_voc = {
    .name = "voc",
    .summary = "Pascal VOC XML, a file an image, as labelImg writes it",
    .extensions = "xml",
    .files = FM_FILE_FOR_IMAGE,
    .recognize = recognize,
    .read = read_voc,
    .finish = finish,
    .scratch_size = sizeof(fm_xml_reader),
    .release_scratch = fm_xml_reader_release,
};
