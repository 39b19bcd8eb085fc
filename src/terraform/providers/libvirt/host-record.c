/* Stores host records in libvirt's secret objects. */
#include "terraform/providers/libvirt/host-record.h"

#include <errno.h>

#include "terraform/providers/libvirt/diagnostics.h"
#include "terraform/providers/libvirt/project-id.h"
#include "terraform/providers/libvirt/xml-path.h"

#define GROUP "guestip"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(virSecret, virSecretFree)

void host_record_free(HostRecord *record)
{
    g_free(record->text);
    g_free(record);
}

/* The secret's UUID is derived from the kind and the subject, so a record is found in one call. */
static char *uuid_for(const char *kind, const char *subject)
{
    g_autofree char *name = g_strjoin("\n", GROUP, kind, subject, NULL);
    g_autofree char *hex = g_compute_checksum_for_string(G_CHECKSUM_SHA256, name, -1);

    return g_strdup_printf("%.8s-%.4s-8%.3s-8%.3s-%.12s", hex, hex + 8, hex + 12, hex + 15,
                           hex + 18);
}

/* Whether the last call failed because the secret driver is not installed, its daemon is not
 * enabled, or this user may not use it. */
static bool host_keeps_no_records(void)
{
    const virError *error = virGetLastError();

    if (last_error_is(VIR_ERR_SYSTEM_ERROR))
        return error->int1 == ENOENT || error->int1 == ECONNREFUSED;
    return last_error_is(VIR_ERR_NO_SUPPORT) || last_error_is(VIR_ERR_NO_CONNECT) ||
           last_error_is(VIR_ERR_ACCESS_DENIED) || last_error_is(VIR_ERR_OPERATION_DENIED);
}

static virSecret *find_secret(TfCall *call, virConnect *connection, const char *kind,
                              const char *subject)
{
    g_autofree char *uuid = uuid_for(kind, subject);
    virSecret *secret = virSecretLookupByUUIDString(connection, uuid);

    if (!secret && !last_error_is(VIR_ERR_NO_SECRET) && !host_keeps_no_records())
        report_libvirt(call, NULL, "look for the record of %s", subject);
    return secret;
}

static HostRecord *parse_record(const char *description)
{
    g_autoptr(GKeyFile) fields = g_key_file_new();
    if (!description || !g_key_file_load_from_data(fields, description, -1, 0, NULL))
        return NULL;

    g_autofree char *project = g_key_file_get_string(fields, GROUP, "project", NULL);
    g_autofree char *run = g_key_file_get_string(fields, GROUP, "run", NULL);
    HostRecord *record = g_new0(HostRecord, 1);

    record->text = g_key_file_get_string(fields, GROUP, "text", NULL) ?: g_strdup("");
    record->number = g_key_file_get_int64(fields, GROUP, "number", NULL);
    record->by_this_project = g_strcmp0(project, project_id()) == 0;
    record->by_this_run = g_strcmp0(run, project_run_id()) == 0;
    return record;
}

HostRecord *host_record_read(TfCall *call, virConnect *connection, const char *kind,
                             const char *subject)
{
    g_autoptr(virSecret) secret = find_secret(call, connection, kind, subject);
    g_autoptr(xmlDoc) document =
        secret ? parse_libvirt_xml(call, virSecretGetXMLDesc(secret, 0), "secret") : NULL;

    return parse_record(xml_value(xmlDocGetRootElement(document), "description"));
}

bool host_record_write(TfCall *call, virConnect *connection, const char *kind, const char *subject,
                       const char *text, int64_t number)
{
    g_autoptr(GKeyFile) fields = g_key_file_new();

    g_key_file_set_string(fields, GROUP, "kind", kind);
    g_key_file_set_string(fields, GROUP, "subject", subject);
    g_key_file_set_string(fields, GROUP, "project", project_id());
    g_key_file_set_string(fields, GROUP, "run", project_run_id());
    g_key_file_set_string(fields, GROUP, "text", text);
    g_key_file_set_int64(fields, GROUP, "number", number);

    g_autofree char *description = g_key_file_to_data(fields, NULL, NULL);
    g_autofree char *uuid = uuid_for(kind, subject);
    g_autoptr(xmlDoc) definition = xml_new("secret");
    xml_put(xmlDocGetRootElement(definition), "uuid", uuid);
    xml_put(xmlDocGetRootElement(definition), "description", description);

    g_autofree char *xml = xml_format(xmlDocGetRootElement(definition));
    g_autoptr(virSecret) secret = virSecretDefineXML(connection, xml, 0);
    return secret || host_keeps_no_records() ||
           report_libvirt(call, NULL, "keep a record of %s", subject);
}

bool host_record_remove(TfCall *call, virConnect *connection, const char *kind, const char *subject)
{
    g_autofree char *uuid = uuid_for(kind, subject);
    g_autoptr(virSecret) secret = virSecretLookupByUUIDString(connection, uuid);

    return (secret && virSecretUndefine(secret) == 0) || last_error_is(VIR_ERR_NO_SECRET) ||
           host_keeps_no_records() ||
           report_libvirt(call, NULL, "remove the record of %s", subject);
}

bool host_record_is_from_earlier_run(const HostRecord *record)
{
    return record && record->by_this_project && !record->by_this_run;
}
