/* Reading and building XML by short paths: element names joined by slashes, with an optional
 * attribute at the end, as in "os/type/@arch". Each step takes the first element of its name. */
#pragma once

#include "util/xml.h"

/* NULL if absent, or if node is. */
xmlNode *xml_find(const xmlNode *node, const char *path);
const char *xml_value(const xmlNode *node, const char *path);
bool xml_value_is(const xmlNode *node, const char *path, const char *text);
/* A decimal number; else 0. */
int64_t xml_number(const xmlNode *node, const char *path);

xmlDoc *xml_new(const char *root);
/* Adds a last child, whether or not there is one of that name. */
xmlNode *xml_add(xmlNode *parent, const char *name);
/* Sets text or an attribute, making the elements on the way. The text is never taken for markup.
 * If it is NULL, nothing happens. */
void xml_put(xmlNode *node, const char *path, const char *text);
void xml_put_number(xmlNode *node, const char *path, int64_t number);
void xml_remove(xmlNode *node);

/* The element and what is in it. */
char *xml_format(const xmlNode *node);
