/* Builds SOAP requests for vSphere, and parses its replies and faults. */
#include "hypervisors/vsphere/soap.h"

#include "hypervisors/vsphere/reply-filter.h"
#include "util/input-limits.h"
#include "util/reason.h"
#include "util/text.h"

#include <libxml/parser.h>
#include <string.h>

enum {
    QUOTED_CHARACTERS = 300
};

G_DEFINE_QUARK(guestip_vsphere_fault, vsphere_fault)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(xmlParserCtxt, xmlFreeParserCtxt)

/* Requests */

bool vsphere_soap_can_carry(const char *text)
{
    for (const char *c = text; *c; c++) {
        if ((unsigned char)*c < ' ' && !strchr("\t\n\r", *c))
            return false;
    }
    /* Nor has XML a way to write U+FFFE and U+FFFF. */
    return g_utf8_validate(text, -1, NULL) && !strstr(text, "\xef\xbf\xbe") &&
           !strstr(text, "\xef\xbf\xbf");
}

static void append_escaped(GString *xml, const char *text)
{
    g_autofree char *escaped = g_markup_escape_text(text, -1);

    /* A parser would turn a bare carriage return into a line feed. */
    for (const char *c = escaped; *c; c++) {
        if (*c == '\r')
            g_string_append(xml, "&#13;");
        else
            g_string_append_c(xml, *c);
    }
}

void vsphere_soap_add_text(GString *xml, const char *element, const char *text)
{
    g_string_append_printf(xml, "<%s>", element);
    append_escaped(xml, text);
    g_string_append_printf(xml, "</%s>", element);
}

void vsphere_soap_add_reference(GString *xml, const char *element, const char *type, const char *id)
{
    g_string_append_printf(xml, "<%s type=\"%s\">", element, type);
    append_escaped(xml, id);
    g_string_append_printf(xml, "</%s>", element);
}

char *vsphere_soap_request(const char *method, const char *type, const char *id,
                           const char *arguments)
{
    GString *xml = g_string_new("<?xml version=\"1.0\" encoding=\"UTF-8\"?>"
                                "<s:Envelope xmlns:s=\"http://schemas.xmlsoap.org/soap/envelope/\" "
                                "xmlns:xsi=\"http://www.w3.org/2001/XMLSchema-instance\"><s:Body>");

    g_string_append_printf(xml, "<%s xmlns=\"urn:vim25\">", method);
    vsphere_soap_add_reference(xml, "_this", type, id);
    g_string_append_printf(xml, "%s</%s></s:Body></s:Envelope>", arguments ? arguments : "",
                           method);
    return g_string_free(xml, false);
}

/* Fields */

const char *vsphere_soap_field(const xmlNode *parent, const char *name)
{
    return xml_text(xml_child(parent, name));
}

bool vsphere_soap_flag(const xmlNode *parent, const char *name)
{
    const char *text = vsphere_soap_field(parent, name);
    return text && (g_str_equal(text, "true") || g_str_equal(text, "1"));
}

int vsphere_soap_number(const xmlNode *parent, const char *name)
{
    const char *text = vsphere_soap_field(parent, name);
    guint64 number = 0;

    return text && g_ascii_string_to_unsigned(text, 10, 0, G_MAXINT, &number, NULL) ? (int)number
                                                                                    : -1;
}

/* Faults */

static VsphereFault classify(const char *type)
{
    static const struct {
        const char *type;
        VsphereFault fault;
    } known[] = {
        { "InvalidLogin", FAULT_INVALID_LOGIN },
        { "PasswordExpired", FAULT_INVALID_LOGIN },
        { "NoPermission", FAULT_NO_PERMISSION },
        { "NotAuthenticated", FAULT_STATE_LOST },
        { "ManagedObjectNotFound", FAULT_NOT_FOUND },
        { "InvalidCollectorVersion", FAULT_STATE_LOST },
        { "RequestCanceled", FAULT_CANCELLED },
        { "InvalidProperty", FAULT_INVALID_PROPERTY },
    };

    for (size_t i = 0; i < G_N_ELEMENTS(known); i++) {
        if (g_str_equal(type, known[i].type))
            return known[i].fault;
    }
    return FAULT_OTHER;
}

/* Without its namespace's prefix. */
static const char *fault_type(const xmlNode *fault)
{
    const char *type = xml_attribute(fault, "type");
    if (!type)
        return "a fault";

    const char *colon = strchr(type, ':');
    return colon ? colon + 1 : type;
}

GError *vsphere_soap_fault(const xmlNode *fault, const char *text, const GPtrArray *secrets)
{
    const VsphereFault code = classify(fault_type(fault));
    const char *privilege = vsphere_soap_field(fault, "privilegeId");
    g_autofree char *type = text_quote(fault_type(fault), QUOTED_CHARACTERS, secrets);
    g_autoptr(GString) message = g_string_new(NULL);

    g_string_printf(message, "vSphere answered with %s", type);
    if (code == FAULT_NO_PERMISSION && privilege) {
        g_autofree char *name = text_quote(privilege, QUOTED_CHARACTERS, secrets);
        g_string_append_printf(message, " for the privilege %s", name);
    }
    /* What a server says of a failed login adds nothing, and may repeat what was sent. */
    if (text && *text && code != FAULT_INVALID_LOGIN) {
        g_autofree char *excerpt = text_quote(text, QUOTED_CHARACTERS, secrets);
        g_string_append_printf(message, ": \"%s\"", excerpt);
    }
    return g_error_new(VSPHERE_FAULT, (int)code, "%s.", message->str);
}

GError *vsphere_soap_error_to_reason(const GError *error)
{
    if (error->domain != VSPHERE_FAULT)
        return g_error_copy(error);
    if (error->code == FAULT_INVALID_LOGIN)
        return g_error_new(REASON_ERROR, REASON_DENIED,
                           "%s Check the user name and password; on vCenter the name has a domain, "
                           "as in guestip@vsphere.local.",
                           error->message);
    if (error->code == FAULT_NO_PERMISSION)
        return g_error_new(
            REASON_ERROR, REASON_DENIED,
            "%s Give the user the role Read-only on the VM, or on a folder above it.",
            error->message);
    return g_error_new_literal(PASSING_ERROR, REASON_UNREACHABLE, error->message);
}

/* Replies */

typedef struct {
    const xmlParserCtxt *parser;
    const char *rest;
    size_t rest_size;
    bool has_document_type;
} Reading;

/* Enforces the limits on size and nesting before libxml2 spends time and memory on the reply. */
static GString *apply_filter(const char *bytes, size_t size, GError **error)
{
    VsphereReplyFilter filter = { 0 };
    g_autoptr(GString) text = g_string_new(NULL);

    if (size > MAX_REPLY_BYTES) {
        g_set_error(error, REASON_ERROR, REASON_BAD_REPLY,
                    "vSphere's reply is over the limit of %d MiB.", MAX_REPLY_MIB);
        return NULL;
    }
    vsphere_reply_filter_add(&filter, bytes, size, text);
    if (filter.limit_passed) {
        g_set_error(error, REASON_ERROR, REASON_BAD_REPLY,
                    "vSphere's reply is over the limit of %s.", filter.limit_passed);
        return NULL;
    }
    return g_steal_pointer(&text);
}

/* Given all at once, libxml2 2.9 refuses some documents of over 10 MB as a "huge input lookup". */
static int give_bytes(void *data, char *buffer, int wanted)
{
    Reading *reading = data;
    const size_t size = MIN((size_t)wanted, reading->rest_size);

    /* libxml2 reads on after an error, and may then find tags that the filter did not count. */
    if (!reading->parser->wellFormed)
        return 0;

    memcpy(buffer, reading->rest, size);
    reading->rest += size;
    reading->rest_size -= size;
    return (int)size;
}

static size_t byte_order_mark_size(const char *bytes, size_t size)
{
    static const char mark[] = "\xef\xbb\xbf";
    return size >= strlen(mark) && memcmp(bytes, mark, strlen(mark)) == 0 ? strlen(mark) : 0;
}

/* SOAP forbids a document type, and without one there is no entity to expand or fetch. */
static void stop_at_document_type(void *parser, const xmlChar *name, const xmlChar *external_id,
                                  const xmlChar *system_id)
{
    Reading *reading = ((xmlParserCtxt *)parser)->_private;

    reading->has_document_type = true;
    xmlStopParser(parser);
}

/* In spite of XML_PARSE_NOERROR, some errors are printed, with the server's bytes in them. */
static void ignore_error(void *data, const xmlError *cause)
{
}

/* libxml2 quotes a piece of the input, which could be a piece of a secret. */
static void set_syntax_error(xmlParserCtxt *parser, const char *text, const GPtrArray *secrets,
                             GError **error)
{
    g_autofree char *cause = text_has_secret(text, secrets) ? NULL : xml_syntax_error(parser);

    g_set_error(error, REASON_ERROR, REASON_BAD_REPLY,
                "vSphere's reply is not well-formed XML%s%s.", cause ? ", " : "",
                cause ? cause : "");
}

static xmlDoc *read_document(const GString *text, const GPtrArray *secrets, GError **error)
{
    const int options = XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING |
                        XML_PARSE_NOCDATA | XML_PARSE_COMPACT | XML_PARSE_IGNORE_ENC;
    const size_t skipped = byte_order_mark_size(text->str, text->len);
    g_autoptr(xmlParserCtxt) parser = xmlNewParserCtxt();
    Reading reading = { parser, .rest = text->str + skipped, .rest_size = text->len - skipped };

    parser->_private = &reading;
    parser->sax->internalSubset = stop_at_document_type;
    parser->sax->serror = (xmlStructuredErrorFunc)ignore_error; /* const only from 2.12 */
    parser->sax->comment = NULL;                                /* it would split a text in two */

    g_autoptr(xmlDoc) document =
        xmlCtxtReadIO(parser, give_bytes, NULL, &reading, NULL, "UTF-8", options);
    if (reading.has_document_type)
        g_set_error(error, REASON_ERROR, REASON_BAD_REPLY,
                    "vSphere's reply has a DOCTYPE, which SOAP forbids.");
    else if (!document)
        set_syntax_error(parser, text->str, secrets, error);
    else
        return g_steal_pointer(&document);
    return NULL;
}

static xmlNode *body_of(const xmlDoc *reply)
{
    const xmlNode *root = xmlDocGetRootElement(reply);
    return root && g_str_equal(root->name, "Envelope") ? xml_child(root, "Body") : NULL;
}

xmlDoc *vsphere_soap_parse(const char *bytes, size_t size, const char *method,
                           const GPtrArray *secrets, GError **error)
{
    g_autoptr(GString) text = apply_filter(bytes, size, error);
    g_autoptr(xmlDoc) reply = text ? read_document(text, secrets, error) : NULL;
    if (!reply)
        return NULL;

    const xmlNode *content = xmlFirstElementChild(body_of(reply));
    if (content && g_str_equal(content->name, "Fault")) {
        const xmlNode *fault = xmlFirstElementChild(xml_child(content, "detail"));
        g_propagate_error(
            error, vsphere_soap_fault(fault, vsphere_soap_field(content, "faultstring"), secrets));
        return NULL;
    }

    g_autofree char *expected = g_strconcat(method, "Response", NULL);
    if (!content || !g_str_equal(content->name, expected)) {
        g_set_error(error, REASON_ERROR, REASON_BAD_REPLY,
                    "The reply is XML, but not vSphere's answer to %s. Check the URI.", method);
        return NULL;
    }
    return g_steal_pointer(&reply);
}

const xmlNode *vsphere_soap_result(const xmlDoc *reply)
{
    return xml_child(xmlFirstElementChild(body_of(reply)), "returnval");
}
