/* Finding pools and volumes. */
#include "terraform/providers/libvirt/volume/lookup.h"

#include "terraform/providers/libvirt/diagnostics.h"
#include "terraform/providers/libvirt/provider-host.h"
#include "terraform/providers/libvirt/xml-path.h"

enum {
    REFRESH_LIMIT_SECONDS = 300,
    REFRESH_RETRY_MS = 100,
};

/* Whether a refresh has failed because another program is building a volume in the pool. No event
 * tells when that has finished, so the caller polls. */
static bool pool_is_busy(void)
{
    return strstr(virGetLastErrorMessage(), "asynchronous jobs") != NULL;
}

bool storage_refresh(TfCall *call, virStoragePool *pool)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = provider_host_lock_storage(call);
    const gint64 deadline = g_get_monotonic_time() + REFRESH_LIMIT_SECONDS * G_TIME_SPAN_SECOND;
    const char *name = virStoragePoolGetName(pool);

    if (virStoragePoolIsActive(pool) == 0)
        return virStoragePoolCreate(pool, 0) == 0 ||
               report_libvirt(call, NULL, "start the pool \"%s\"", name);

    while (virStoragePoolRefresh(pool, 0) < 0) {
        if (!pool_is_busy() || g_get_monotonic_time() > deadline ||
            g_cancellable_is_cancelled(call->cancellable))
            return report_libvirt(call, "pool", "refresh the pool \"%s\"", name);
        g_usleep(REFRESH_RETRY_MS * G_TIME_SPAN_MILLISECOND);
    }
    return true;
}

virStoragePool *storage_open_pool(TfCall *call, virConnect *connection, const char *path)
{
    const char *name = tf_get_nonempty(call->state, path);
    g_autoptr(virStoragePool) pool =
        virStoragePoolLookupByName(connection, name ? name : "default");

    if (!pool) {
        report_libvirt(call, path, "find the pool");
        return NULL;
    }
    return storage_refresh(call, pool) ? g_steal_pointer(&pool) : NULL;
}

char *storage_pool_path(TfCall *call, virStoragePool *pool)
{
    g_autoptr(xmlDoc) document = parse_libvirt_xml(call, virStoragePoolGetXMLDesc(pool, 0), "pool");

    return document ? g_strdup(xml_value(xmlDocGetRootElement(document), "target/path") ?: "")
                    : NULL;
}

xmlDoc *storage_describe(TfCall *call, virStorageVol *volume)
{
    return parse_libvirt_xml(call, virStorageVolGetXMLDesc(volume, 0), "volume");
}

char *storage_key_in(const char *id)
{
    const char *separator = strrchr(id, ';');

    return separator && g_uuid_string_is_valid(separator + 1) ? g_strndup(id, separator - id)
                                                              : g_strdup(id);
}

/* A file's key is its path, which names its pool's directory. The key of a logical volume says
 * nothing about its pool, so any logical pool may hold it. */
static bool may_hold(const xmlNode *pool, const char *key)
{
    g_autofree char *folder = g_path_get_dirname(key);

    if (g_path_is_absolute(key))
        return xml_value_is(pool, "target/path", folder);
    return xml_attribute_is(pool, "type", "logical");
}

static bool refresh_if_it_may_hold(TfCall *call, virStoragePool *pool, const char *key)
{
    char *text = virStoragePoolGetXMLDesc(pool, 0);
    if (!text && last_error_is(VIR_ERR_NO_STORAGE_POOL))
        return true;

    g_autoptr(xmlDoc) document = parse_libvirt_xml(call, text, "pool");
    return document &&
           (!may_hold(xmlDocGetRootElement(document), key) || storage_refresh(call, pool));
}

/* libvirt knows neither the volumes of a stopped pool, nor files that are newer than a refresh. */
static bool refresh_pools_for(TfCall *call, virConnect *connection, const char *key)
{
    g_autofree virStoragePool **pools = NULL;
    const int count = virConnectListAllStoragePools(connection, &pools, 0);
    bool refreshed = count >= 0 || report_libvirt(call, NULL, "list the pools");

    for (int i = 0; i < count; i++) {
        refreshed = refreshed && refresh_if_it_may_hold(call, pools[i], key);
        virStoragePoolFree(pools[i]);
    }
    return refreshed;
}

virStorageVol *storage_look_up(TfCall *call, virConnect *connection, const char *key)
{
    virStorageVol *volume = virStorageVolLookupByKey(connection, key);

    if (volume || !refresh_pools_for(call, connection, key))
        return volume;
    volume = virStorageVolLookupByKey(connection, key);
    if (!volume && !last_error_is(VIR_ERR_NO_STORAGE_VOL))
        report_libvirt(call, NULL, "find the volume");
    return volume;
}

virStorageVol *storage_find_volume(TfCall *call, virConnect *connection, const char *key,
                                   const char *path)
{
    virStorageVol *volume = storage_look_up(call, connection, key);

    if (!volume && !tf_failed(call))
        report_libvirt(call, path, "find the volume");
    return volume;
}
