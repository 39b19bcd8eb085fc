/* Reads the XML of libvirt and vSphere. Every function accepts a NULL node, so a path such as
 * xml_child(xml_child(root, "os"), "type") needs only one check, at its end. Returned strings live
 * as long as their document. */
#pragma once

#include <glib.h>
#include <libxml/tree.h>
#include <stdbool.h>
#include <stdint.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(xmlDoc, xmlFreeDoc)

/* Parses a document whose root element must have that name, or fails with REASON_BAD_REPLY. It
 * fetches nothing from the network, and prints nothing. */
xmlDoc *xml_parse(const char *text, const char *root, GError **error);

/* Returns why the parser failed, as "at line N: ...". libxml2 quotes the input in its messages, so
 * the text is made printable. */
char *xml_syntax_error(xmlParserCtxt *parser);

/* xml_child() returns the first child element of that name, and xml_next() the next sibling with
 * the node's own name. Both return NULL if there is none. */
xmlNode *xml_child(const xmlNode *parent, const char *name);
xmlNode *xml_next(const xmlNode *node);

#define XML_FOR_EACH(node, parent, name) \
    for (xmlNode *node = xml_child(parent, name); node; node = xml_next(node))

/* Each returns NULL if the attribute or node is absent, and "" if it is empty. */
const char *xml_attribute(const xmlNode *node, const char *name);
const char *xml_text(const xmlNode *node);

bool xml_attribute_is(const xmlNode *node, const char *name, const char *value);

/* Returns an attribute that is a decimal number, or else the fallback. */
int64_t xml_attribute_int(const xmlNode *node, const char *name, int64_t fallback);
