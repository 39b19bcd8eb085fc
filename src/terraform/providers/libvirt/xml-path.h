/* Reading and building XML by short paths: element names joined by slashes, with an optional
 * attribute at the end, as in "os/type/@arch". Each step takes the first element of its name. */
#pragma once

#include "util/xml.h"

/* These accept a NULL node, and return NULL if the path leads nowhere. */
xmlNode *xml_find(const xmlNode *node, const char *path);
const char *xml_value(const xmlNode *node, const char *path);
bool xml_value_is(const xmlNode *node, const char *path, const char *text);

/* Returns the decimal number at the path, or 0 if there is none. */
int64_t xml_number(const xmlNode *node, const char *path);

xmlDoc *xml_new(const char *root);

/* Adds an element as the last child, even if the parent has one of that name already. */
xmlNode *xml_add(xmlNode *parent, const char *name);

/* Sets an element's text or an attribute, and creates the elements on the way to it. The text is
 * never taken for markup. If it is NULL, nothing happens. */
void xml_put(xmlNode *node, const char *path, const char *text);
void xml_put_number(xmlNode *node, const char *path, int64_t number);

/* Unlinks and frees the node, which may be NULL. */
void xml_remove(xmlNode *node);

/* Returns the element and its contents as indented text. */
char *xml_format(const xmlNode *node);
