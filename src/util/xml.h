/* Reading the XML of libvirt and vSphere. Every function takes a NULL node, so that a
 * path needs one check, at its end. Strings live as long as their document. */
#pragma once

#include <glib.h>
#include <libxml/tree.h>
#include <stdbool.h>
#include <stdint.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(xmlDoc, xmlFreeDoc)

/* Fetches nothing and prints nothing. Fails with REASON_BAD_REPLY, giving the position, unless text
 * is a document whose root has that name. */
xmlDoc *xml_parse(const char *text, const char *root, GError **error);

/* Why the parser failed, as "at line N: ...". It is printable, though libxml2 quotes the input. */
char *xml_syntax_error(xmlParserCtxt *parser);

/* The first child element of that name, and the next sibling that is named like node; or NULL. */
xmlNode *xml_child(const xmlNode *parent, const char *name);
xmlNode *xml_next(const xmlNode *node);

#define XML_FOR_EACH(node, parent, name) \
    for (xmlNode *node = xml_child(parent, name); node; node = xml_next(node))

/* NULL if absent. */
const char *xml_attribute(const xmlNode *node, const char *name);
const char *xml_text(const xmlNode *node);

bool xml_attribute_is(const xmlNode *node, const char *name, const char *value);

/* An attribute that is a decimal number; else fallback. */
int64_t xml_attribute_int(const xmlNode *node, const char *name, int64_t fallback);
