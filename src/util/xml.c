/* Reading the XML of libvirt and vSphere. */
#include "util/xml.h"

#include "util/input-limits.h"
#include "util/reason.h"
#include "util/text.h"

#include <libxml/parser.h>
#include <string.h>

enum {
    QUOTED_CHARACTERS = 300
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(xmlParserCtxt, xmlFreeParserCtxt)

static bool is_element(const xmlNode *node, const char *name)
{
    return node && node->type == XML_ELEMENT_NODE && g_str_equal(node->name, name);
}

char *xml_syntax_error(xmlParserCtxt *parser)
{
    const xmlError *cause = xmlCtxtGetLastError(parser);
    const char *text = cause && cause->message ? cause->message : "it is empty";
    g_autofree char *first_line = g_strndup(text, strcspn(text, "\n"));
    g_autofree char *excerpt = text_excerpt(first_line, QUOTED_CHARACTERS);

    return g_strdup_printf("at line %d: %s", cause ? cause->line : 1, excerpt);
}

xmlDoc *xml_parse(const char *text, const char *root, GError **error)
{
    const int options = XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING;
    const size_t size = strlen(text);

    if (size > MAX_REPLY_BYTES) {
        g_set_error(error, REASON_ERROR, REASON_BAD_REPLY,
                    "The %s's XML is over the limit of %d MiB.", root, MAX_REPLY_MIB);
        return NULL;
    }

    g_autoptr(xmlParserCtxt) parser = xmlNewParserCtxt();
    g_autoptr(xmlDoc) document = xmlCtxtReadMemory(parser, text, (int)size, NULL, NULL, options);
    if (!document) {
        g_autofree char *cause = xml_syntax_error(parser);

        g_set_error(error, REASON_ERROR, REASON_BAD_REPLY, "The %s's XML is broken %s.", root,
                    cause);
        return NULL;
    }
    if (!is_element(xmlDocGetRootElement(document), root)) {
        g_set_error(error, REASON_ERROR, REASON_BAD_REPLY, "The XML is not that of a <%s>.", root);
        return NULL;
    }
    return g_steal_pointer(&document);
}

static xmlNode *first_named(xmlNode *node, const char *name)
{
    while (node && !is_element(node, name))
        node = node->next;
    return node;
}

xmlNode *xml_child(const xmlNode *parent, const char *name)
{
    return parent ? first_named(parent->children, name) : NULL;
}

xmlNode *xml_next(const xmlNode *node)
{
    return node ? first_named(node->next, (const char *)node->name) : NULL;
}

static const char *text_of(const xmlNode *first_child)
{
    const bool is_text = first_child && (first_child->type == XML_TEXT_NODE ||
                                         first_child->type == XML_CDATA_SECTION_NODE);
    return is_text ? (const char *)first_child->content : "";
}

const char *xml_attribute(const xmlNode *node, const char *name)
{
    for (const xmlAttr *each = node ? node->properties : NULL; each; each = each->next) {
        if (g_str_equal(each->name, name))
            return text_of(each->children);
    }
    return NULL;
}

const char *xml_text(const xmlNode *node)
{
    return node ? text_of(node->children) : NULL;
}

bool xml_attribute_is(const xmlNode *node, const char *name, const char *value)
{
    return g_strcmp0(xml_attribute(node, name), value) == 0;
}

int64_t xml_attribute_int(const xmlNode *node, const char *name, int64_t fallback)
{
    const char *text = xml_attribute(node, name);
    gint64 number = 0;

    if (!text || !g_ascii_string_to_signed(text, 10, G_MININT64, G_MAXINT64, &number, NULL))
        return fallback;
    return number;
}
