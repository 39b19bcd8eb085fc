/* Follows the backing chain of an image, and checks each header on the way. */
#include "terraform/providers/libvirt/volume/image-check.h"

#include <string.h>

#include "terraform/providers/libvirt/diagnostics.h"
#include "terraform/providers/libvirt/volume/format.h"
#include "terraform/providers/libvirt/volume/lookup.h"
#include "terraform/providers/libvirt/volume/streams.h"
#include "terraform/providers/libvirt/volume/usage.h"
#include "terraform/providers/libvirt/xml-path.h"

enum {
    HEADER_SIZE = 80,
    /* The last byte of the big-endian version, and of the incompatible features of version 3. */
    QCOW2_VERSION_BYTE = 7,
    QCOW2_FEATURES_BYTE = 79,
    QCOW2_EXTERNAL_DATA_FILE = 1 << 2,
    VMDK_CAPACITY_OFFSET = 12,
};

typedef struct {
    TfCall *call;
    const char *path;
    GHashTable *refreshed_pools; /* a set of names */
    GHashTable *seen_volumes;    /* a set of keys */
} ImageCheck;

static bool refuse(const ImageCheck *check, virStorageVol *volume, const char *finding)
{
    return tf_error(
        check->call, check->path, "The image's header is not trusted",
        "%s looks like an image, but %s. If it is a raw disk, a guest may have written that header "
        "to reach the host's files: import it as a libvirt_volume with format = \"raw\" and its "
        "size. If you trust the image, attach it by `file`, under a name that ends in .qcow2.",
        virStorageVolGetKey(volume), finding);
}

/* libvirt reads a header only when the pool is refreshed, and a guest may have written since. */
static bool refresh_pool_once(const ImageCheck *check, virStorageVol *volume)
{
    g_autoptr(virStoragePool) pool = virStoragePoolLookupByVolume(volume);

    if (!pool)
        return report_libvirt(check->call, check->path, "find the volume's pool");
    return !g_hash_table_add(check->refreshed_pools, g_strdup(virStoragePoolGetName(pool))) ||
           storage_refresh(check->call, pool);
}

/* Whether the image's data is in other files, which libvirt's XML of a volume does not show. qcow2
 * has a flag for that. A VMDK header with no capacity makes QEMU read a list of extent files. */
static bool has_external_data(virStorageVol *volume)
{
    static const uint8_t no_capacity[8];
    g_autoptr(GBytes) start = streams_read_start(volume, HEADER_SIZE);

    if (!start || g_bytes_get_size(start) < HEADER_SIZE)
        return false;

    const uint8_t *header = g_bytes_get_data(start, NULL);
    if (memcmp(header, "QFI\xfb", 4) == 0)
        return header[QCOW2_VERSION_BYTE] >= 3 &&
               (header[QCOW2_FEATURES_BYTE] & QCOW2_EXTERNAL_DATA_FILE);
    return memcmp(header, "KDMV", 4) == 0 &&
           memcmp(header + VMDK_CAPACITY_OFFSET, no_capacity, sizeof no_capacity) == 0;
}

/* The domain itself is ignored, since its old definition may describe a volume that has been
 * replaced under the same key. */
static bool check_header(const ImageCheck *check, virStorageVol *volume)
{
    if (!g_hash_table_add(check->seen_volumes, g_strdup(virStorageVolGetKey(volume))))
        return refuse(check, volume, "it is in its own backing chain");
    if (volume_is_used_as_raw(check->call, volume, tf_get_string(check->call->state, "name")))
        return refuse(check, volume, "another domain has it as a raw disk");
    if (has_external_data(volume))
        return refuse(check, volume, "it keeps its data in another file");
    return !tf_failed(check->call);
}

/* Returns the image below this one. Returns NULL without a failure if the chain ends here, or with
 * a raw volume, whose header QEMU does not read. */
static virStorageVol *find_backing_image(const ImageCheck *check, virStorageVol *volume)
{
    TfCall *call = check->call;
    virConnect *connection = virStorageVolGetConnect(volume);
    g_autoptr(xmlDoc) document = storage_describe(call, volume);
    const xmlNode *store = xml_child(xmlDocGetRootElement(document), "backingStore");
    const char *file = xml_value(store, "path");

    if (!file)
        return NULL;

    g_autoptr(virStorageVol) backing =
        virStorageVolLookupByPath(connection, file) ?: storage_look_up(call, connection, file);
    if (!backing) {
        g_autofree char *finding = g_strdup_printf("its backing file %s is in no pool", file);

        if (!tf_failed(call))
            refuse(check, volume, finding);
        return NULL;
    }
    if (volume_format_is_raw(xml_value(store, "format/@type")))
        return NULL;

    g_autofree char *format =
        refresh_pool_once(check, backing) ? volume_format(call, backing) : NULL;
    if (volume_format_is_raw(format))
        refuse(check, volume, "it takes a raw volume for its backing image");
    return tf_failed(call) ? NULL : g_steal_pointer(&backing);
}

bool image_check(TfCall *call, virStorageVol *volume, const char *format, const char *path)
{
    if (volume_format_is_raw(format))
        return true;

    g_autoptr(GHashTable) pools = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) volumes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const ImageCheck check = { call, path, pools, volumes };

    if (!refresh_pool_once(&check, volume))
        return false;
    virStorageVolRef(volume);
    while (volume) {
        g_autoptr(virStorageVol) layer = volume;

        volume = check_header(&check, layer) ? find_backing_image(&check, layer) : NULL;
    }
    return !tf_failed(call);
}
