/* The text of a creation record is the object's UUID, followed by a digest of its definition. */
#include "terraform/providers/libvirt/creation-record.h"

#include "terraform/providers/libvirt/host-record.h"
#include "terraform/providers/libvirt/xml-path.h"

static char *digest_of(const xmlNode *definition)
{
    g_autofree char *text = xml_format(definition);

    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
}

static HostRecord *find_record(TfCall *call, virConnect *connection, const char *uuid)
{
    const char *name = tf_get_nonempty(call->state, "name");
    g_autoptr(HostRecord) record =
        name ? host_record_read(call, connection, call->resource->name, name) : NULL;

    if (!record || g_ascii_strncasecmp(record->text, uuid, strlen(uuid)) != 0)
        return NULL;
    return g_steal_pointer(&record);
}

CreationMatch creation_record_check(TfCall *call, virConnect *connection, const char *uuid,
                                    const xmlNode *definition)
{
    g_autoptr(HostRecord) record = find_record(call, connection, uuid);
    g_autofree char *digest = digest_of(definition);

    if (!host_record_is_from_earlier_run(record))
        return CREATED_BY_OTHERS;
    return g_str_has_suffix(record->text, digest) ? CREATED_FROM_SAME_DEFINITION
                                                  : CREATED_FROM_OTHER_DEFINITION;
}

bool creation_record_write(TfCall *call, virConnect *connection, xmlNode *definition)
{
    g_autofree char *digest = digest_of(definition);
    g_autofree char *random = g_uuid_string_random();

    if (!xml_value(definition, "uuid"))
        xml_put(definition, "uuid", random);

    g_autofree char *text = g_strjoin(" ", xml_value(definition, "uuid"), digest, NULL);
    return host_record_write(call, connection, call->resource->name,
                             tf_get_string(call->state, "name"), text, 0);
}

bool creation_record_remove(TfCall *call, virConnect *connection, const char *uuid)
{
    g_autoptr(HostRecord) record = find_record(call, connection, uuid);

    if (!record)
        return !tf_failed(call);
    return host_record_remove(call, connection, call->resource->name,
                              tf_get_string(call->state, "name"));
}
