/* Names volumes by their paths, for AppArmor's sake. */
#include "terraform/providers/libvirt/domain/apparmor.h"

#include "terraform/providers/libvirt/domain/disk-match.h"
#include "terraform/providers/libvirt/volume/lookup.h"
#include "terraform/providers/libvirt/xml-path.h"

static bool host_uses_apparmor(const xmlNode *capabilities)
{
    XML_FOR_EACH (model, xml_child(capabilities, "host"), "secmodel") {
        if (xml_value_is(model, "model", "apparmor"))
            return true;
    }
    return false;
}

static bool is_new_disk(const GArray *slots, const char *key)
{
    for (guint i = 0; i < slots->len; i++) {
        const DiskSlot *slot = &g_array_index(slots, DiskSlot, i);

        if (!slot->attached && g_strcmp0(tf_get_string(slot->block, "volume_id"), key) == 0)
            return true;
    }
    return false;
}

/* Only a file's key is its path. A disk that named any other volume by its path would no longer
 * match the `volume_id` of its block. */
static bool is_file(virConnect *connection, const char *key)
{
    g_autoptr(virStorageVol) volume = virStorageVolLookupByKey(connection, key);
    virStorageVolInfo info;

    return volume && virStorageVolGetInfo(volume, &info) == 0 &&
           info.type == VIR_STORAGE_VOL_FILE && g_path_is_absolute(key);
}

void apparmor_attach_volumes_by_path(virConnect *connection, const xmlNode *capabilities,
                                     const GArray *slots, xmlNode *root)
{
    if (!host_uses_apparmor(capabilities))
        return;

    XML_FOR_EACH (disk, xml_child(root, "devices"), "disk") {
        xmlNode *source = xml_child(disk, "source");
        g_autoptr(TfValue) block = disk_from_node(connection, disk);
        const char *key = tf_get_nonempty(block, "volume_id");

        if (!key || !xml_attribute_is(disk, "type", "volume") || !is_new_disk(slots, key) ||
            !is_file(connection, key))
            continue;
        xmlUnsetProp(source, BAD_CAST "pool");
        xmlUnsetProp(source, BAD_CAST "volume");
        xml_put(source, "@file", key);
        xml_put(disk, "@type", "file");
    }
}
