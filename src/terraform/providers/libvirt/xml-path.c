/* Reading and building XML by short paths. */
#include "terraform/providers/libvirt/xml-path.h"

#include <inttypes.h>
#include <string.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(xmlBuffer, xmlBufferFree)

static const char *attribute_name(const char *path)
{
    const char *separator = strchr(path, '@');

    return separator ? separator + 1 : NULL;
}

xmlNode *xml_find(const xmlNode *node, const char *path)
{
    g_auto(GStrv) steps = g_strsplit(path, "/", -1);

    for (char **step = steps; *step && **step != '@'; step++)
        node = xml_child(node, *step);
    return (xmlNode *)node;
}

const char *xml_value(const xmlNode *node, const char *path)
{
    const char *attribute = attribute_name(path);
    const xmlNode *element = xml_find(node, path);

    return attribute ? xml_attribute(element, attribute) : xml_text(element);
}

bool xml_value_is(const xmlNode *node, const char *path, const char *text)
{
    return g_strcmp0(xml_value(node, path), text) == 0;
}

int64_t xml_number(const xmlNode *node, const char *path)
{
    const char *text = xml_value(node, path);

    return text ? g_ascii_strtoll(text, NULL, 10) : 0;
}

xmlDoc *xml_new(const char *root)
{
    xmlDoc *document = xmlNewDoc(BAD_CAST "1.0");

    xmlDocSetRootElement(document, xmlNewDocNode(document, NULL, BAD_CAST root, NULL));
    return document;
}

xmlNode *xml_add(xmlNode *parent, const char *name)
{
    return xmlNewChild(parent, NULL, BAD_CAST name, NULL);
}

void xml_put(xmlNode *node, const char *path, const char *text)
{
    if (!text)
        return;

    g_auto(GStrv) steps = g_strsplit(path, "/", -1);
    for (char **step = steps; *step && **step != '@'; step++) {
        xmlNode *child = xml_child(node, *step);
        node = child ? child : xml_add(node, *step);
    }

    const char *attribute = attribute_name(path);
    if (attribute) {
        xmlSetProp(node, BAD_CAST attribute, BAD_CAST text);
    } else {
        xmlNodeSetContent(node, NULL);
        xmlNodeAddContent(node, BAD_CAST text);
    }
}

void xml_put_number(xmlNode *node, const char *path, int64_t number)
{
    g_autofree char *text = g_strdup_printf("%" PRId64, number);

    xml_put(node, path, text);
}

void xml_remove(xmlNode *node)
{
    xmlUnlinkNode(node);
    xmlFreeNode(node);
}

char *xml_format(const xmlNode *node)
{
    g_autoptr(xmlBuffer) buffer = xmlBufferCreate();

    xmlNodeDump(buffer, node->doc, (xmlNode *)node, 0, true);
    return g_strdup((const char *)xmlBufferContent(buffer));
}
