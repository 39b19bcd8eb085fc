/* Looking in the system's daemon for what a session's daemon lacks. */
#include "terraform/providers/libvirt/session-uri.h"

#include "hypervisors/libvirt/connect/uri.h"
#include "terraform/providers/libvirt/provider-host.h"
#include "terraform/providers/libvirt/volume/lookup.h"

static bool has_uuid(virConnect *connection, const char *uuid)
{
    g_autoptr(virDomain) domain = virDomainLookupByUUIDString(connection, uuid);
    g_autoptr(virNetwork) network = virNetworkLookupByUUIDString(connection, uuid);
    g_autoptr(virStoragePool) pool = virStoragePoolLookupByUUIDString(connection, uuid);

    return domain || network || pool;
}

static bool has_volume(virConnect *connection, const char *id)
{
    g_autofree char *key = storage_key_in(id);
    g_autoptr(virStorageVol) volume = virStorageVolLookupByKey(connection, key);
    virStorageVolInfo info;

    return volume && virStorageVolGetInfo(volume, &info) == 0;
}

bool session_uri_check_missing(TfCall *call)
{
    const char *id = tf_get_nonempty(call->prior, "id");
    g_autofree char *uri = id ? provider_host_system_uri(call) : NULL;
    g_autoptr(virConnect) system = uri ? libvirt_open(uri, VIR_CONNECT_RO, NULL) : NULL;

    if (!system || !(g_uuid_string_is_valid(id) ? has_uuid(system, id) : has_volume(system, id)))
        return true;

    g_autofree char *shown = libvirt_uri_for_display(uri);
    return tf_error(call, NULL, "The provider's uri names the wrong daemon",
                    "This %s is not in your session, but in %s: dmacvicar/libvirt uses that "
                    "daemon for either. Change /session to /system in the provider's uri.",
                    call->resource->name, shown);
}
