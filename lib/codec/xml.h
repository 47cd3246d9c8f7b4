/* An XML document as a tree, read by expat. Declared entities are refused, so a document cannot
 * expand or refer to other files, and its depth is bounded by FM_LIMIT_NESTING.
 *
 * The names of elements and attributes are folded to lower case. */
#ifndef FM_CODEC_XML_H
#define FM_CODEC_XML_H

#include "base/buffer.h"
#include "base/context.h"
#include "base/memory.h"

/* In place of an element. It has no name, text, attributes or children, so lookups may be chained.
 */
#define FM_XML_ABSENT 0

typedef uint32_t fm_xml_node;

/* A part of the tree's `text`. */
typedef struct fm_xml_words {
    uint32_t start, length;
} fm_xml_words;

typedef struct fm_xml_pair {
    fm_xml_words name, value;
} fm_xml_pair;

typedef struct fm_xml_element {
    fm_xml_words name, text;
    uint32_t first_attribute, attribute_count;
    fm_xml_node parent, first_child, next;
    uint32_t offset; /* In the document. */
} fm_xml_element;

/* Empty when zeroed. It may be parsed into again, and then reuses its memory. */
typedef struct fm_xml {
    fm_xml_node root;
    FM_VECTOR(fm_xml_element) elements;
    FM_VECTOR(fm_xml_pair) attributes;
    FM_VECTOR(char) text;
    fm_span document; /* Borrowed, as is `file`. */
    const char *file;
    void *parser;
} fm_xml;

/* The document is UTF-8, whatever it declares. Release the tree after a failure too. */
fm_status fm_xml_parse(const fm_context *context, fm_span document, const char *file, fm_xml *xml,
                       fm_error *err);
void fm_xml_release(fm_xml *xml);

/* The name of the first element of what may be only the start of a document; empty if none. */
fm_span fm_xml_root_name(fm_span start);

/* The first child, or later sibling, with this name; with any name if that is NULL. */
fm_xml_node fm_xml_child(const fm_xml *xml, fm_xml_node parent, const char *name);
fm_xml_node fm_xml_next(const fm_xml *xml, fm_xml_node node, const char *name);

/* Walks those children: `for (fm_xml_node node = 0; fm_xml_each(xml, parent, name, &node);)` */
static inline bool fm_xml_each(const fm_xml *xml, fm_xml_node parent, const char *name,
                               fm_xml_node *node)
{
    *node = *node ? fm_xml_next(xml, *node, name) : fm_xml_child(xml, parent, name);
    return *node != FM_XML_ABSENT;
}

/* Without outer spaces; empty if it is absent. */
fm_span fm_xml_attribute(const fm_xml *xml, fm_xml_node node, const char *name);

/* A finite number with a decimal point or comma, which `name` of this element holds as `text`. */
fm_status fm_xml_number(const fm_xml *xml, fm_xml_node node, const char *name, fm_span text,
                        double *value, fm_error *err);

/* Counts the lines above the element, so keep it for messages. */
fm_place fm_xml_place(const fm_xml *xml, fm_xml_node node);

static inline fm_span fm_xml_span(const fm_xml *xml, fm_xml_words words)
{
    return (fm_span){xml->text.at + words.start, words.length};
}

static inline fm_span fm_xml_name(const fm_xml *xml, fm_xml_node node)
{
    return fm_xml_span(xml, xml->elements.at[node].name);
}

/* Without outer spaces; empty for an element that has children. */
static inline fm_span fm_xml_text(const fm_xml *xml, fm_xml_node node)
{
    return fm_span_trim(fm_xml_span(xml, xml->elements.at[node].text));
}

static inline fm_span fm_xml_child_text(const fm_xml *xml, fm_xml_node parent, const char *name)
{
    return fm_xml_text(xml, fm_xml_child(xml, parent, name));
}

#endif
