/* Claims on new networks and pools. A claim's text is the UUID and a digest of the definition. */
#include "terraform/providers/libvirt/claim.h"

#include "terraform/providers/libvirt/note.h"
#include "terraform/providers/libvirt/xml-path.h"

static char *digest_of(const xmlNode *definition)
{
    g_autofree char *text = xml_format(definition);

    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
}

static Note *find_claim(TfCall *call, virConnect *connection, const char *uuid)
{
    const char *name = tf_get_nonempty(call->state, "name");
    g_autoptr(Note) note = name ? note_read(call, connection, call->resource->name, name) : NULL;

    if (!note || g_ascii_strncasecmp(note->text, uuid, strlen(uuid)) != 0)
        return NULL;
    return g_steal_pointer(&note);
}

Claim claim_check(TfCall *call, virConnect *connection, const char *uuid, const xmlNode *definition)
{
    g_autoptr(Note) note = find_claim(call, connection, uuid);
    g_autofree char *digest = digest_of(definition);

    if (!note_is_from_earlier_run(note))
        return CLAIM_NONE;
    return g_str_has_suffix(note->text, digest) ? CLAIM_MATCHES : CLAIM_OUTDATED;
}

bool claim_make(TfCall *call, virConnect *connection, xmlNode *definition)
{
    g_autofree char *digest = digest_of(definition);
    g_autofree char *random = g_uuid_string_random();

    if (!xml_value(definition, "uuid"))
        xml_put(definition, "uuid", random);

    g_autofree char *text = g_strjoin(" ", xml_value(definition, "uuid"), digest, NULL);
    return note_write(call, connection, call->resource->name, tf_get_string(call->state, "name"),
                      text, 0);
}

bool claim_drop(TfCall *call, virConnect *connection, const char *uuid)
{
    g_autoptr(Note) note = find_claim(call, connection, uuid);

    if (!note)
        return !tf_failed(call);
    return note_remove(call, connection, call->resource->name, tf_get_string(call->state, "name"));
}
