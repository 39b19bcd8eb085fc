/* Runs users' stylesheets with libxslt. */
#include "terraform/providers/libvirt/stylesheet.h"

#include <libexslt/exslt.h>
#include <libxml/parser.h>
#include <libxslt/security.h>
#include <libxslt/transform.h>
#include <libxslt/xsltutils.h>

#include "terraform/providers/libvirt/diagnostics.h"
#include "terraform/providers/libvirt/xml-path.h"
#include "util/text.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(xsltStylesheet, xsltFreeStylesheet)

enum {
    MAX_MESSAGE_BYTES = 2000
};

/* Stylesheets run one at a time, because libxslt has one error handler for the whole process. */
static GMutex lock;

void stylesheet_init(void)
{
    xsltSecurityPrefs *limits = xsltNewSecurityPrefs();

    xmlInitParser();
    xsltSetSecurityPrefs(limits, XSLT_SECPREF_WRITE_FILE, xsltSecurityForbid);
    xsltSetSecurityPrefs(limits, XSLT_SECPREF_CREATE_DIRECTORY, xsltSecurityForbid);
    xsltSetSecurityPrefs(limits, XSLT_SECPREF_READ_NETWORK, xsltSecurityForbid);
    xsltSetSecurityPrefs(limits, XSLT_SECPREF_WRITE_NETWORK, xsltSecurityForbid);
    xsltSetDefaultSecurityPrefs(limits);
    /* Those limits do not cover DTDs and entities. */
    xmlSetExternalEntityLoader(xmlNoNetExternalEntityLoader);
    exsltRegisterAll();
}

static G_GNUC_PRINTF(2, 3) void collect(void *data, const char *format, ...)
{
    GString *messages = data;
    va_list arguments;

    if (messages->len > MAX_MESSAGE_BYTES)
        return;
    va_start(arguments, format);
    g_string_append_vprintf(messages, format, arguments);
    va_end(arguments);
}

static xsltStylesheet *compile(const char *text)
{
    /* Terraform has decoded the text, whatever its declaration says. */
    const int options =
        XML_PARSE_NOENT | XML_PARSE_NOCDATA | XML_PARSE_NONET | XML_PARSE_IGNORE_ENC;
    g_autofree char *trimmed = text_trimmed(text);
    g_autoptr(xmlDoc) document = xmlReadDoc(BAD_CAST trimmed, "xslt", "UTF-8", options);
    xsltStylesheet *stylesheet = document ? xsltParseStylesheetDoc(document) : NULL;

    if (stylesheet)
        g_steal_pointer(&document);
    return stylesheet;
}

/* Without an input, this only compiles the stylesheet, and returns "". */
static char *run(const char *text, xmlDoc *input)
{
    g_autoptr(xsltStylesheet) stylesheet = compile(text);
    if (!stylesheet || stylesheet->errors)
        return NULL;
    if (!input)
        return g_strdup("");

    g_autoptr(xmlDoc) output = xsltApplyStylesheet(stylesheet, input, NULL);
    xmlChar *bytes = NULL;
    int size = 0;
    if (!output || xsltSaveResultToString(&bytes, &size, output, stylesheet) < 0)
        return NULL;

    char *result = g_strndup(bytes ? (const char *)bytes : "", size);
    xmlFree(bytes);
    return result;
}

char *stylesheet_transform(const char *stylesheet, xmlDoc *input, GError **error)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    g_autoptr(GString) messages = g_string_new(NULL);

    xmlSetGenericErrorFunc(messages, collect);
    xsltSetGenericErrorFunc(messages, collect);
    char *result = run(stylesheet, input);
    xmlSetGenericErrorFunc(NULL, NULL);
    xsltSetGenericErrorFunc(NULL, NULL);

    if (!result)
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA, "The stylesheet does not work: %s",
                    g_strchomp(messages->str));
    return result;
}

static bool is_blank(const char *text)
{
    g_autofree char *trimmed = text_trimmed(text ? text : "");

    return !*trimmed;
}

static bool validate_stylesheet(const TfValue *value, GError **error)
{
    const char *text = tf_get_string(value, NULL);
    if (is_blank(text))
        return true;

    g_autofree char *nothing = stylesheet_transform(text, NULL, error);
    return nothing != NULL;
}

#define XSLT_DOC "An XSLT 1.0 stylesheet, with EXSLT. It cannot write files or use the network."

const TfAttribute stylesheet_attributes[] = {
    { "xslt", &tf_string, TF_OPTIONAL | TF_REPLACES, .validate = validate_stylesheet,
      .doc = XSLT_DOC },
    { 0 },
};

const TfAttribute stylesheet_attributes_in_place[] = {
    { "xslt", &tf_string, TF_OPTIONAL, .validate = validate_stylesheet, .doc = XSLT_DOC },
    { 0 },
};

bool has_stylesheet(const TfValue *resource)
{
    return !is_blank(tf_get_string(resource, "xml.0.xslt"));
}

xmlDoc *stylesheet_apply(TfCall *call, xmlDoc *definition)
{
    return stylesheet_apply_of(call, call->state, definition);
}

xmlDoc *stylesheet_apply_of(TfCall *call, const TfValue *resource, xmlDoc *definition)
{
    const xmlNode *root = xmlDocGetRootElement(definition);
    const char *kind = (const char *)root->name;
    g_autofree char *text = xml_format(root);
    g_autoptr(GError) error = NULL;

    /* Parsing turns prefixes into namespaces, and finds characters that XML cannot hold. */
    g_autoptr(xmlDoc) input = xml_parse(text, kind, &error);
    if (!input) {
        tf_error(call, NULL, "Text that XML cannot hold",
                 "An attribute has a control character in it. %s", error->message);
        return NULL;
    }
    if (!has_stylesheet(resource))
        return g_steal_pointer(&input);

    g_autofree char *result =
        stylesheet_transform(tf_get_string(resource, "xml.0.xslt"), input, &error);
    xmlDoc *output = result ? xml_parse(result, kind, &error) : NULL;
    if (!output)
        report_error(call, "xml.0.xslt", "Cannot apply the stylesheet", error);
    return output;
}
