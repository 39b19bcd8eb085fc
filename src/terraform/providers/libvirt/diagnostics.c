/* Turns failures of libvirt into Terraform's diagnostics. */
#include "terraform/providers/libvirt/diagnostics.h"

#include <libvirt/virterror.h>

bool last_error_is(virErrorNumber code)
{
    return virGetLastErrorCode() == (int)code;
}

bool report_libvirt(TfCall *call, const char *path, const char *doing, ...)
{
    va_list arguments;

    va_start(arguments, doing);
    g_autofree char *action = g_strdup_vprintf(doing, arguments);
    va_end(arguments);

    g_autofree char *summary = g_strconcat("Cannot ", action, NULL);
    return tf_error(call, path, summary, "libvirt says: %s", virGetLastErrorMessage());
}

bool report_error(TfCall *call, const char *path, const char *summary, const GError *error)
{
    return tf_error(call, path, summary, "%s", error->message);
}

xmlDoc *parse_libvirt_xml(TfCall *call, char *text, const char *root)
{
    g_autofree char *owned = text;
    g_autoptr(GError) error = NULL;

    if (!owned) {
        report_libvirt(call, NULL, "read the %s", root);
        return NULL;
    }
    xmlDoc *document = xml_parse(owned, root, &error);
    if (!document)
        report_error(call, NULL, "Bad reply from libvirt", error);
    return document;
}
