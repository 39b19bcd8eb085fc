/* Finding, creating and deleting volumes. */
#include "terraform/resources/libvirt/storage.h"

#include "core/text.h"
#include "terraform/resources/libvirt/state.h"
#include "terraform/resources/libvirt/stylesheet.h"
#include "terraform/resources/libvirt/xml-path.h"

enum {
    REFRESH_PATIENCE_SECONDS = 300,
    REFRESH_RETRY_MS = 100,
};

/* Another program is building a volume in the pool. No event tells when it has finished. */
static bool pool_is_busy(void)
{
    return strstr(virGetLastErrorMessage(), "asynchronous jobs") != NULL;
}

bool storage_refresh(TfCall *call, virStoragePool *pool)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = host_lock_storage(call);
    const gint64 deadline = g_get_monotonic_time() + REFRESH_PATIENCE_SECONDS * G_TIME_SPAN_SECOND;
    const char *name = virStoragePoolGetName(pool);

    if (virStoragePoolIsActive(pool) == 0)
        return virStoragePoolCreate(pool, 0) == 0 ||
               report_libvirt(call, "pool", "start the pool \"%s\"", name);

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

/* libvirt does not know a file that was put in a pool since the last refresh. */
static virStorageVol *find_after_refresh(TfCall *call, virConnect *connection, const char *key)
{
    g_autofree char *folder = g_path_get_dirname(key);
    g_autoptr(virStoragePool) pool = virStoragePoolLookupByTargetPath(connection, folder);

    if (pool)
        storage_refresh(call, pool);
    return virStorageVolLookupByKey(connection, key);
}

virStorageVol *storage_find_volume(TfCall *call, virConnect *connection, const char *key,
                                   const char *path)
{
    virStorageVol *volume = virStorageVolLookupByKey(connection, key);

    if (!volume)
        volume = find_after_refresh(call, connection, key);
    if (!volume)
        report_libvirt(call, path, "find the volume");
    return volume;
}

bool storage_check_name(TfCall *call, virStoragePool *pool, const char *name)
{
    g_autoptr(virStorageVol) volume = virStorageVolLookupByName(pool, name);
    if (!volume)
        return true;

    const char *key = virStorageVolGetKey(volume);
    g_autofree char *quoted = text_shell_word(key);
    g_autofree char *removal = g_strconcat("vol-delete ", quoted, NULL);
    return report_name_taken(call, "volume", name, key, removal);
}

xmlDoc *storage_definition(const TfCall *call, const char *format, int64_t capacity)
{
    xmlDoc *definition = xml_new("volume");
    xmlNode *volume = xmlDocGetRootElement(definition);

    xml_put(volume, "name", tf_get_string(call->state, "name"));
    xml_put_number(volume, "capacity", capacity);
    xml_put(volume, "capacity/@unit", "bytes");
    xml_put(volume, "target/format/@type", format);
    xml_put(volume, "target/permissions/mode", "644");
    return definition;
}

virStorageVol *storage_create(TfCall *call, virStoragePool *pool, xmlDoc *definition)
{
    g_autoptr(xmlDoc) edited = stylesheet_apply(call, definition);
    if (!edited)
        return NULL;

    const xmlNode *root = xmlDocGetRootElement(edited);
    const char *name = xml_value(root, "name");
    g_autofree char *text = xml_format(root);
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = host_lock_storage(call);
    if (name && !storage_check_name(call, pool, name))
        return NULL;

    virStorageVol *volume = virStorageVolCreateXML(pool, text, 0);
    if (!volume) {
        const bool bad_name = !name || !*name || strchr(name, '/');
        report_libvirt(call, bad_name ? "name" : "pool", "create the volume");
        return NULL;
    }
    tf_set_string(call->state, "id", virStorageVolGetKey(volume));
    tf_keep_state(call);
    return volume;
}

static bool delete_volume(TfCall *call, virStorageVol *volume)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = host_lock_storage(call);

    return virStorageVolDelete(volume, 0) == 0 || last_error_is(VIR_ERR_NO_STORAGE_VOL) ||
           report_libvirt(call, NULL, "delete the volume");
}

void storage_abandon(TfCall *call, virStorageVol *volume)
{
    if (delete_volume(call, volume))
        tf_gone(call);
}

char *storage_key_in(const char *id)
{
    const char *mark = strrchr(id, ';');

    return mark && g_uuid_string_is_valid(mark + 1) ? g_strndup(id, mark - id) : g_strdup(id);
}

/* NULL, without a failure, if it is gone. A volume of a stopped pool is only hidden. */
static virStorageVol *find_own_volume(TfCall *call, virConnect *connection)
{
    const char *id = tf_get_string(call->state, "id");
    const char *pool_name = tf_get_nonempty(call->state, "pool");
    g_autofree char *key = storage_key_in(id ? id : "");
    virStorageVol *volume = virStorageVolLookupByKey(connection, key);

    if (!volume && last_error_is(VIR_ERR_NO_STORAGE_VOL)) {
        g_autoptr(virStoragePool) pool =
            pool_name ? virStoragePoolLookupByName(connection, pool_name) : NULL;
        if (pool && !storage_refresh(call, pool))
            return NULL;
        volume = pool ? virStorageVolLookupByKey(connection, key)
                      : find_after_refresh(call, connection, key);
        if (!volume && !last_error_is(VIR_ERR_NO_STORAGE_VOL))
            report_libvirt(call, NULL, "find the volume");
    } else if (!volume) {
        report_libvirt(call, NULL, "find the volume");
    }
    return volume;
}

/* libvirt goes on listing a volume whose file was removed, until it is asked about the file. */
static bool has_vanished(virStorageVol *volume)
{
    virStorageVolInfo info;

    return virStorageVolGetInfo(volume, &info) < 0 && last_error_is(VIR_ERR_NO_STORAGE_VOL);
}

virStorageVol *storage_read(TfCall *call, virConnect *connection)
{
    g_autoptr(virStorageVol) volume = find_own_volume(call, connection);
    if (!volume || has_vanished(volume)) {
        if (!tf_failed(call))
            tf_gone(call);
        return NULL;
    }

    /* A volume cannot move or be renamed under the same key. */
    if (is_being_imported(call)) {
        g_autoptr(virStoragePool) pool = virStoragePoolLookupByVolume(volume);
        if (!pool) {
            report_libvirt(call, NULL, "find the volume's pool");
            return NULL;
        }
        tf_set_string(call->state, "name", virStorageVolGetName(volume));
        tf_set_string(call->state, "pool", virStoragePoolGetName(pool));
    }
    return g_steal_pointer(&volume);
}

bool storage_delete(TfCall *call, GError **error)
{
    g_autoptr(virConnect) connection = host_connect(call);
    if (!connection)
        return false;

    g_autoptr(virStorageVol) volume = find_own_volume(call, connection);
    return volume ? delete_volume(call, volume) : !tf_failed(call);
}
