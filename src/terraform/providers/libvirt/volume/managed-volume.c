/* Creating, adopting, reading and deleting a resource's volume. */
#include "terraform/providers/libvirt/volume/managed-volume.h"

#include "terraform/providers/libvirt/diagnostics.h"
#include "terraform/providers/libvirt/domain/deleted-volumes.h"
#include "terraform/providers/libvirt/host-record.h"
#include "terraform/providers/libvirt/provider-host.h"
#include "terraform/providers/libvirt/resource-import.h"
#include "terraform/providers/libvirt/session-uri.h"
#include "terraform/providers/libvirt/stylesheet.h"
#include "terraform/providers/libvirt/volume/format.h"
#include "terraform/providers/libvirt/volume/lookup.h"
#include "terraform/providers/libvirt/xml-path.h"

/* The record's text is the origin, or HALF_WRITTEN. Its number is the size that the volume was
 * created with, or 0 if that is not known. */
#define RECORD_KIND "new volume"
#define HALF_WRITTEN "half-written"

static const char *record_subject(TfCall *call)
{
    return tf_path(call, "%s/%s", tf_get_nonempty(call->state, "pool") ?: "default",
                   tf_get_string(call->state, "name") ?: "");
}

static bool remove_records(TfCall *call, virConnect *connection, const char *key)
{
    return volume_format_forget(call, connection, key) &&
           host_record_remove(call, connection, RECORD_KIND, record_subject(call));
}

static bool delete_volume(TfCall *call, virStorageVol *volume)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = provider_host_lock_storage(call);

    if (virStorageVolDelete(volume, 0) < 0 && !last_error_is(VIR_ERR_NO_STORAGE_VOL))
        return report_libvirt(call, NULL, "delete the volume");
    return remove_records(call, virStorageVolGetConnect(volume), virStorageVolGetKey(volume));
}

xmlDoc *managed_volume_definition(const TfCall *call, const char *format, int64_t capacity)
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

/* If the volume has another size than its record, somebody has put a volume of their own in its
 * place. */
static bool has_recorded_size(TfCall *call, virStorageVol *volume, const HostRecord *creation)
{
    if (creation->number == 0)
        return true;

    g_autoptr(xmlDoc) document = storage_describe(call, volume);
    const xmlNode *description = xmlDocGetRootElement(document);
    const int64_t length = volume_format_size(description, "raw");
    const int64_t capacity = xml_number(description, "capacity");

    if (xml_attribute_is(description, "type", "block"))
        return capacity >= creation->number && capacity - creation->number < BLOCK_SIZE_UNIT;
    if (g_str_equal(creation->text, HALF_WRITTEN))
        return length == creation->number;
    return volume_size_rounds_to(creation->number, length, FILE_SIZE_UNIT) ||
           volume_size_rounds_to(creation->number, capacity, FILE_SIZE_UNIT) ||
           length == creation->number;
}

static bool is_half_written(TfCall *call, virStorageVol *volume, const HostRecord *creation)
{
    return g_str_equal(creation->text, HALF_WRITTEN) && has_recorded_size(call, volume, creation);
}

static void put_in_state(TfCall *call, virStorageVol *volume)
{
    tf_set_string(call->state, "id", virStorageVolGetKey(volume));
    tf_keep_state(call);
}

virStorageVol *managed_volume_adopt(TfCall *call, virStoragePool *pool, const char *origin)
{
    virConnect *connection = virStoragePoolGetConnect(pool);
    g_autoptr(virStorageVol) volume =
        virStorageVolLookupByName(pool, tf_get_string(call->state, "name"));
    g_autoptr(HostRecord) creation =
        volume ? host_record_read(call, connection, RECORD_KIND, record_subject(call)) : NULL;

    if (!host_record_is_from_earlier_run(creation))
        return NULL;
    if (g_strcmp0(creation->text, origin) == 0 && has_recorded_size(call, volume, creation)) {
        if (!managed_volume_complete(call, volume, origin))
            return NULL;
        put_in_state(call, volume);
        return g_steal_pointer(&volume);
    }
    /* A UUID as the origin shows a first-boot volume. Any other complete volume may hold a guest's
     * data by now, and is kept. */
    if (is_half_written(call, volume, creation) ||
        (!origin && g_uuid_string_is_valid(creation->text)))
        delete_volume(call, volume);
    return NULL;
}

static bool check_name(TfCall *call, virStoragePool *pool, const char *name)
{
    g_autoptr(virStorageVol) volume = virStorageVolLookupByName(pool, name);

    if (volume)
        return report_name_taken(call, "volume", name, virStorageVolGetKey(volume));
    return last_error_is(VIR_ERR_NO_STORAGE_VOL) || report_libvirt(call, "pool", "search the pool");
}

virStorageVol *managed_volume_create(TfCall *call, virStoragePool *pool, xmlDoc *definition,
                                     const char *origin)
{
    virConnect *connection = virStoragePoolGetConnect(pool);
    g_autoptr(xmlDoc) edited = stylesheet_apply(call, definition);
    if (!edited)
        return NULL;

    const xmlNode *root = xmlDocGetRootElement(edited);
    const char *name = xml_value(root, "name");
    const int64_t size =
        xml_value_is(root, "capacity/@unit", "bytes") ? xml_number(root, "capacity") : 0;
    g_autofree char *text = xml_format(root);
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = provider_host_lock_storage(call);
    if ((name && !check_name(call, pool, name)) ||
        !host_record_write(call, connection, RECORD_KIND, record_subject(call),
                           origin ?: HALF_WRITTEN, size))
        return NULL;

    g_autoptr(virStorageVol) volume = virStorageVolCreateXML(pool, text, 0);
    if (!volume) {
        const bool bad_name = !name || !*name || strchr(name, '/');
        report_libvirt(call, bad_name ? "name" : "pool", "create the volume");
        /* After a lost connection the volume may exist all the same, so its record stays. */
        if (virConnectIsAlive(connection) == 1)
            host_record_remove(call, connection, RECORD_KIND, record_subject(call));
        return NULL;
    }
    put_in_state(call, volume);
    if (!volume_format_forget(call, connection, virStorageVolGetKey(volume)))
        return NULL;
    return g_steal_pointer(&volume);
}

bool managed_volume_complete(TfCall *call, virStorageVol *volume, const char *origin)
{
    return host_record_write(call, virStorageVolGetConnect(volume), RECORD_KIND,
                             record_subject(call), origin, 0);
}

void managed_volume_undo_create(TfCall *call, virStorageVol *volume)
{
    if (delete_volume(call, volume))
        tf_gone(call);
}

/* libvirt goes on listing a volume whose file was removed, until it is asked about the file. */
static bool has_vanished(virStorageVol *volume)
{
    virStorageVolInfo info;

    return virStorageVolGetInfo(volume, &info) < 0 && last_error_is(VIR_ERR_NO_STORAGE_VOL);
}

/* Whether a volume that no pool lists is certainly gone. If its pool is no longer defined, the file
 * may well still exist. */
static bool is_known_to_be_gone(TfCall *call, virConnect *connection, const char *key)
{
    const char *name = tf_get_nonempty(call->state, "pool");
    g_autoptr(virStoragePool) pool = name ? virStoragePoolLookupByName(connection, name) : NULL;

    if (!name)
        return true;
    if (!pool && !last_error_is(VIR_ERR_NO_STORAGE_POOL))
        return report_libvirt(call, NULL, "find the volume's pool");
    if (!pool && session_uri_check_missing(call))
        tf_warning(call, NULL, "The volume's pool is missing",
                   "Without the pool \"%s\", libvirt cannot tell whether %s still exists, so it is "
                   "left as it is. If it is gone, run `terraform state rm` on it.",
                   name, key);
    return pool != NULL;
}

/* Returns NULL without a failure if no pool has the volume. */
static virStorageVol *find_volume(TfCall *call, virConnect *connection, const char *key)
{
    const char *name = tf_get_nonempty(call->state, "pool");
    virStorageVol *volume = virStorageVolLookupByKey(connection, key);
    if (volume)
        return volume;

    g_autoptr(virStoragePool) pool = name ? virStoragePoolLookupByName(connection, name) : NULL;
    if (pool && !storage_refresh(call, pool))
        return NULL;
    return storage_look_up(call, connection, key);
}

/* Removes the record of a volume that has reached the state. But if an apply was killed while it
 * replaced the volume, the record shows that another volume now has the same key. The state's own
 * volume is then reported as gone, and the create that follows deals with the other one. */
static bool check_and_remove_record(TfCall *call, virStorageVol *volume, const char *origin)
{
    virConnect *connection = virStorageVolGetConnect(volume);
    g_autoptr(HostRecord) creation =
        host_record_read(call, connection, RECORD_KIND, record_subject(call));
    if (!creation)
        return !tf_failed(call);

    const bool half_written = is_half_written(call, volume, creation);
    if (is_being_imported(call) && half_written)
        return tf_error(call, NULL, "The volume is incomplete",
                        "Its upload was never finished. Apply again in the project that began it, "
                        "or delete it with `virsh vol-delete`.");

    const bool is_other =
        !g_str_equal(creation->text, HALF_WRITTEN) && !g_str_equal(creation->text, origin);
    if (creation->by_this_project && !is_being_imported(call) && (half_written || is_other)) {
        tf_gone(call);
        return false;
    }
    return host_record_remove(call, connection, RECORD_KIND, record_subject(call));
}

virStorageVol *managed_volume_read(TfCall *call, virConnect *connection, const char *origin)
{
    g_autofree char *key = storage_key_in(tf_get_string(call->state, "id") ?: "");
    g_autoptr(virStorageVol) volume = find_volume(call, connection, key);
    if (tf_failed(call))
        return NULL;
    if (volume ? has_vanished(volume) : is_known_to_be_gone(call, connection, key)) {
        tf_gone(call);
        remove_records(call, connection, key);
        return NULL;
    }
    if (!volume)
        return NULL;

    /* Only an import reads these, since a volume cannot move or be renamed and keep its key. */
    if (is_being_imported(call)) {
        g_autoptr(virStoragePool) pool = virStoragePoolLookupByVolume(volume);
        if (!pool) {
            report_libvirt(call, NULL, "find the volume's pool");
            return NULL;
        }
        tf_set_string(call->state, "name", virStorageVolGetName(volume));
        tf_set_string(call->state, "pool", virStoragePoolGetName(pool));
    }
    return check_and_remove_record(call, volume, origin) ? g_steal_pointer(&volume) : NULL;
}

bool managed_volume_delete(TfCall *call, GError **error)
{
    g_autofree char *key = storage_key_in(tf_get_string(call->state, "id") ?: "");
    g_autoptr(virConnect) connection = provider_host_connect(call);
    g_autoptr(virStorageVol) volume = connection ? find_volume(call, connection, key) : NULL;

    if (volume)
        return deleted_volumes_mark(call, volume) && delete_volume(call, volume);
    return !tf_failed(call) && remove_records(call, connection, key);
}
