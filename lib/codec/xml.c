#include "codec/xml.h"

#include <expat.h>
#include <math.h>

#include "codec/number.h"
#include "codec/text.h"

enum { MOST_BYTES = 1 << 30 }; /* Expat counts in ints, and the tree in 32 bits. */

/* ---- Building the tree */

typedef struct builder {
    const fm_context *context;
    fm_xml *xml;
    fm_error *err;
    fm_status status;
    fm_xml_node open, last_closed; /* The latter is a child of the former, or absent. */
    uint64_t depth, most_depth;
} builder;

static fm_place place_at(const fm_xml *xml, size_t offset)
{
    fm_place place = {xml->file, 1};
    for (size_t i = 0; i < fm_min(offset, xml->document.length); i++)
        place.line += xml->document.at[i] == '\n';
    return place;
}

static size_t leading_space(fm_span text)
{
    size_t length = 0;
    while (length < text.length && fm_is_space(text.at[length]))
        length++;
    return length;
}

static fm_place parser_place(const fm_xml *xml)
{
    const fm_place start = place_at(xml, leading_space(xml->document));
    return (fm_place){xml->file, start.line - 1 + XML_GetCurrentLineNumber(xml->parser)};
}

static void stop(builder *it, fm_status status)
{
    it->status = status;
    XML_StopParser(it->xml->parser, XML_FALSE);
}

static bool store(fm_xml *xml, const char *text, bool fold, fm_xml_words *words)
{
    const size_t length = strlen(text);
    if (!FM_RESERVE(xml->text, xml->text.count + length) || xml->text.count > 2U * MOST_BYTES)
        return false;
    char *to = xml->text.at + xml->text.count;
    for (size_t i = 0; i < length; i++)
        to[i] = fold ? fm_lower(text[i]) : text[i];
    *words = (fm_xml_words){(uint32_t)xml->text.count, (uint32_t)length};
    xml->text.count += length;
    return true;
}

static bool add_element(builder *it, const char *name, const char **attributes)
{
    fm_xml *xml = it->xml;
    fm_xml_element element = {.first_attribute = (uint32_t)xml->attributes.count,
                              .parent = it->open,
                              .offset = (uint32_t)XML_GetCurrentByteIndex(xml->parser)};
    bool ok = store(xml, name, true, &element.name);
    for (; ok && *attributes; attributes += 2, element.attribute_count++) {
        fm_xml_pair pair;
        ok = store(xml, attributes[0], true, &pair.name) &&
             store(xml, attributes[1], false, &pair.value) && FM_PUSH(xml->attributes, pair);
    }
    element.text.start = (uint32_t)xml->text.count;
    return ok && FM_PUSH(xml->elements, element);
}

static void on_text(void *data, const char *text, int length)
{
    builder *it = data;
    if (it->status == FM_OK && !FM_EXTEND(it->xml->text, text, (size_t)length))
        stop(it, fm_fail_memory(it->err));
}

static void on_start(void *data, const char *name, const char **attributes)
{
    builder *it = data;
    fm_xml *xml = it->xml;
    const fm_xml_node node = (fm_xml_node)xml->elements.count;
    if (++it->depth > it->most_depth) {
        stop(it, fm_context_check_limit(it->context, FM_LIMIT_NESTING, it->depth, parser_place(xml),
                                        it->err));
        return;
    }
    if (!add_element(it, name, attributes)) {
        stop(it, fm_fail_memory(it->err));
        return;
    }

    if (it->last_closed)
        xml->elements.at[it->last_closed].next = node;
    else if (it->open)
        xml->elements.at[it->open].first_child = node;
    it->open = node;
    it->last_closed = FM_XML_ABSENT;
    XML_SetCharacterDataHandler(xml->parser, on_text);
}

/* What follows an element is not kept, so expat is spared reporting the indentation. */
static void on_end(void *data, const char *name)
{
    (void)name;
    builder *it = data;
    if (it->status != FM_OK)
        return;
    fm_xml_element *element = &it->xml->elements.at[it->open];
    if (!element->first_child)
        element->text.length = (uint32_t)it->xml->text.count - element->text.start;
    it->last_closed = it->open;
    it->open = element->parent;
    it->depth--;
    XML_SetCharacterDataHandler(it->xml->parser, NULL);
}

static void on_doctype(void *data, const char *name, const char *system_id, const char *public_id,
                       int has_declarations)
{
    (void)name, (void)system_id, (void)public_id;
    builder *it = data;
    if (has_declarations)
        stop(it, fm_refuse(it->err, parser_place(it->xml),
                           "the DOCTYPE declares entities or defaults, which are not read; remove "
                           "it, and write their values out"));
}

static void *allocate(size_t size)
{
    return fm_alloc(size, 1);
}

static void *reallocate(void *memory, size_t size)
{
    return fm_resize(&memory, size, 1) ? memory : NULL;
}

static bool restart(fm_xml *xml, builder *it)
{
    static const XML_Memory_Handling_Suite MEMORY = {allocate, reallocate, fm_free};
    if (xml->parser)
        XML_ParserReset(xml->parser, "UTF-8");
    else if (!(xml->parser = XML_ParserCreate_MM("UTF-8", &MEMORY, NULL)))
        return false;
    XML_SetUserData(xml->parser, it);
    XML_SetElementHandler(xml->parser, on_start, on_end);
    XML_SetStartDoctypeDeclHandler(xml->parser, on_doctype);

    xml->elements.count = xml->attributes.count = xml->text.count = 0;
    return FM_PUSH(xml->elements, (fm_xml_element){0}) && FM_PUSH(xml->text, '\0');
}

static fm_status refuse_syntax(const fm_xml *xml, fm_error *err)
{
    const enum XML_Error code = XML_GetErrorCode(xml->parser);
    if (code == XML_ERROR_NO_MEMORY)
        return fm_fail_memory(err);
    const fm_place place = parser_place(xml);
    fm_span rest = xml->document, line = {"", 0};
    for (uint64_t i = 0; i < place.line; i++)
        fm_text_next_line(&rest, &line);
    FM_TRY(fm_text_check(line, place, err));

    const bool cut_short = code == XML_ERROR_NO_ELEMENTS || code == XML_ERROR_UNCLOSED_TOKEN;
    return fm_refuse(err, place, "the XML %s (%s); %s", cut_short ? "ends early" : "is malformed",
                     XML_ErrorString(code),
                     cut_short ? "copy or export the file again"
                               : "mend that line, writing & as &amp; and < as &lt;");
}

/* XML forbids blank lines before the declaration, but hand-made files have them. */
fm_status fm_xml_parse(const fm_context *context, fm_span document, const char *file, fm_xml *xml,
                       fm_error *err)
{
    xml->document = document;
    xml->file = file;
    if (document.length > MOST_BYTES)
        return fm_fail_at(err, FM_ERROR_LIMIT, ((fm_place){file, 0}),
                          "an XML file may hold 1 GiB; export it in parts");
    builder it = {.context = context,
                  .xml = xml,
                  .err = err,
                  .most_depth = fm_context_limit(context, FM_LIMIT_NESTING)};
    FM_TRY(fm_allocated(restart(xml, &it), err));

    const size_t skipped = leading_space(document);
    if (XML_Parse(xml->parser, document.at + skipped, (int)(document.length - skipped), true) !=
        XML_STATUS_OK)
        return it.status != FM_OK ? it.status : refuse_syntax(xml, err);
    xml->root = it.last_closed;
    return FM_OK;
}

void fm_xml_release(fm_xml *xml)
{
    if (xml->parser)
        XML_ParserFree(xml->parser);
    fm_free(xml->elements.at);
    fm_free(xml->attributes.at);
    fm_free(xml->text.at);
    *xml = (fm_xml){0};
}

/* ---- Reading it */

fm_span fm_xml_root_name(fm_span start)
{
    for (;;) {
        start = fm_span_trim(start);
        if (start.length < 2 || start.at[0] != '<')
            return fm_span_of(NULL);
        if (start.at[1] != '?' && start.at[1] != '!')
            break;
        const char *closer = start.length > 2 && start.at[2] == '-' ? "-->" : ">";
        const char *end = fm_span_find(start, closer);
        const size_t passed = end ? (size_t)(end - start.at) + strlen(closer) : start.length;
        start = fm_span_after(start, passed);
    }
    size_t end = 1;
    while (end < start.length && !fm_is_space(start.at[end]) && !strchr("/>", start.at[end]))
        end++;
    return (fm_span){start.at + 1, end - 1};
}

static fm_xml_node first_named(const fm_xml *xml, fm_xml_node node, const char *name)
{
    const fm_span wanted = fm_span_of(name);
    while (name && node && !fm_span_equal(fm_xml_name(xml, node), wanted))
        node = xml->elements.at[node].next;
    return node;
}

fm_xml_node fm_xml_child(const fm_xml *xml, fm_xml_node parent, const char *name)
{
    return first_named(xml, xml->elements.at[parent].first_child, name);
}

fm_xml_node fm_xml_next(const fm_xml *xml, fm_xml_node node, const char *name)
{
    return first_named(xml, xml->elements.at[node].next, name);
}

fm_span fm_xml_attribute(const fm_xml *xml, fm_xml_node node, const char *name)
{
    const fm_xml_element *element = &xml->elements.at[node];
    const fm_span wanted = fm_span_of(name);
    for (size_t i = 0; i < element->attribute_count; i++) {
        const fm_xml_pair pair = xml->attributes.at[element->first_attribute + i];
        if (fm_span_equal(fm_xml_span(xml, pair.name), wanted))
            return fm_span_trim(fm_xml_span(xml, pair.value));
    }
    return fm_span_of(NULL);
}

fm_status fm_xml_number(const fm_xml *xml, fm_xml_node node, const char *name, fm_span text,
                        double *value, fm_error *err)
{
    if ((fm_number_parse(text, value) || fm_number_parse_with_point(text, ',', value)) &&
        isfinite(*value))
        return FM_OK;
    if (text.length == 0)
        return fm_refuse(err, fm_xml_place(xml, node),
                         "<%.*s> has no %s; add it, or remove the object",
                         FM_QUOTE(fm_xml_name(xml, node)), name);
    return fm_refuse(err, fm_xml_place(xml, node),
                     "%s of <%.*s> is \"%.*s\", not a finite number; correct it", name,
                     FM_QUOTE(fm_xml_name(xml, node)), FM_QUOTE(text));
}

fm_place fm_xml_place(const fm_xml *xml, fm_xml_node node)
{
    return place_at(xml, leading_space(xml->document) + xml->elements.at[node].offset);
}
