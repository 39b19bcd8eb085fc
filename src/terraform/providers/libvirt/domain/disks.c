/* Writing <disk> elements. */
#include "terraform/providers/libvirt/domain/disks.h"

#include "terraform/providers/libvirt/diagnostics.h"
#include "terraform/providers/libvirt/domain/disk-block.h"
#include "terraform/providers/libvirt/domain/disk-match.h"
#include "terraform/providers/libvirt/domain/lookup.h"
#include "terraform/providers/libvirt/volume/format.h"
#include "terraform/providers/libvirt/volume/image-check.h"
#include "terraform/providers/libvirt/volume/lookup.h"
#include "terraform/providers/libvirt/xml-path.h"

/* In a plan, this stands for a source that is known only after apply. */
#define UNKNOWN_SOURCE "(unknown)"

static void clear_slot(void *data)
{
    DiskSlot *slot = data;

    g_free(slot->target);
}

GArray *disk_slots_new(void)
{
    GArray *slots = g_array_new(false, false, sizeof(DiskSlot));

    g_array_set_clear_func(slots, clear_slot);
    return slots;
}

void disk_slots_add(GArray *slots, const TfValue *block, char *target, const xmlNode *attached)
{
    const DiskSlot slot = { block, target, attached };

    g_array_append_val(slots, slot);
}

GArray *disk_slots_of(const TfValue *resource)
{
    const TfValue *disks = tf_get(resource, "disk");
    GArray *slots = disk_slots_new();

    for (size_t i = 0; i < tf_count(disks, NULL); i++) {
        const TfValue *disk = tf_item(disks, NULL, i);

        disk_slots_add(slots, disk, disk_target_name(disk_bus(disk), disk_target_number(disks, i)),
                       NULL);
    }
    if (tf_get_nonempty(resource, "cloudinit"))
        disk_slots_add(slots, NULL, disk_target_name(DISK_BUS_IDE, CLOUDINIT_TARGET_NUMBER), NULL);
    return slots;
}

void disk_choose_wwn(TfValue *disk)
{
    if (disk_bus(disk) != DISK_BUS_SCSI || tf_get_nonempty(disk, "wwn"))
        return;

    g_autofree char *wwn =
        g_strdup_printf("05abcd%02x%08x", g_random_int_range(0, 256), g_random_int());
    tf_set_string(disk, "wwn", wwn);
}

static xmlNode *add_disk(xmlNode *devices, DiskBus bus, const char *target)
{
    xmlNode *node = xml_add(devices, "disk");

    xml_put(node, "@type", "file");
    xml_put(node, "@device", bus == DISK_BUS_IDE ? "cdrom" : "disk");
    xml_put(node, "driver/@name", "qemu");
    xml_put(node, "driver/@type", "raw");
    xml_add(node, "source");
    xml_put(node, "target/@dev", target);
    xml_put(node, "target/@bus", disk_bus_name(bus));
    return node;
}

static bool put_volume(TfCall *call, virConnect *connection, const TfValue *disk, xmlNode *node)
{
    const char *path = tf_path_in(call, disk, "volume_id");
    g_autoptr(virStorageVol) volume =
        storage_find_volume(call, connection, tf_get_string(disk, "volume_id"), path);
    g_autofree char *format = volume ? volume_format(call, volume) : NULL;

    if (!format || !image_check(call, volume, format, path))
        return false;

    g_autoptr(virStoragePool) pool = virStoragePoolLookupByVolume(volume);
    if (!pool)
        return report_libvirt(call, path, "find the volume's pool");

    xml_put(node, "@type", "volume");
    xml_put(node, "driver/@type", format);
    xml_put(node, "source/@pool", virStoragePoolGetName(pool));
    xml_put(node, "source/@volume", virStorageVolGetName(volume));
    return true;
}

static bool put_url(TfCall *call, const TfValue *disk, xmlNode *node)
{
    g_autoptr(GUri) url = g_uri_parse(tf_get_string(disk, "url"), G_URI_FLAGS_ENCODED_QUERY, NULL);
    if (!url || !g_uri_get_host(url))
        return tf_error(call, tf_path_in(call, disk, "url"), "Invalid URL",
                        "It must be like http://host/path.");

    xml_put(node, "@type", "network");
    xml_put(node, "source/@protocol", g_uri_get_scheme(url));
    xml_put(node, "source/@name", g_uri_get_path(url));
    xml_put(node, "source/@query", g_uri_get_query(url));
    xml_put(node, "source/host/@name", g_uri_get_host(url));
    if (g_uri_get_port(url) > 0)
        xml_put_number(node, "source/host/@port", g_uri_get_port(url));
    return true;
}

static bool put_source(TfCall *call, virConnect *connection, const TfValue *disk, xmlNode *node)
{
    const char *attribute = disk_source_attribute(disk);
    const char *text = tf_get_string(disk, attribute);

    if (disk_file_ends_with(disk, ".qcow2"))
        xml_put(node, "driver/@type", "qcow2");
    if (connection && g_str_equal(attribute, "volume_id"))
        return put_volume(call, connection, disk, node);
    if (text && g_str_equal(attribute, "url"))
        return put_url(call, disk, node);
    if (g_str_equal(attribute, "block_device")) {
        xml_put(node, "@type", "block");
        xml_put(node, "source/@dev", text ?: UNKNOWN_SOURCE);
    } else {
        xml_put(node, "source/@file", text ?: UNKNOWN_SOURCE);
    }
    return true;
}

static void copy_source(const xmlNode *attached, xmlNode *node)
{
    xmlNode *source = xml_child(attached, "source");

    xml_put(node, "@type", xml_attribute(attached, "type"));
    xml_put(node, "driver/@type", xml_value(attached, "driver/@type"));
    if (source)
        xmlFreeNode(
            xmlReplaceNode(xml_child(node, "source"), xmlDocCopyNode(source, node->doc, 1)));
}

/* The drive stays empty if `cloudinit` is not set. */
static bool put_cloudinit(TfCall *call, virConnect *connection, const TfValue *resource,
                          xmlNode *node)
{
    const char *id = tf_get_nonempty(resource, "cloudinit");
    g_autofree char *key = id ? storage_key_in(id) : NULL;

    if (!key || !connection) {
        xml_put(node, "source/@file", tf_is_unknown(resource, "cloudinit") ? UNKNOWN_SOURCE : key);
        return true;
    }

    g_autoptr(virStorageVol) volume = storage_find_volume(call, connection, key, "cloudinit");
    if (!volume)
        return false;

    g_autofree char *path = virStorageVolGetPath(volume);
    xml_put(node, "source/@file", path);
    return path || report_libvirt(call, "cloudinit", "find the volume's path");
}

static bool define_slot(TfCall *call, virConnect *connection, const TfValue *resource,
                        const DiskSlot *slot, xmlNode *devices)
{
    const DiskBus bus = slot->block ? disk_bus(slot->block) : DISK_BUS_IDE;
    xmlNode *node = add_disk(devices, bus, slot->target);

    if (bus == DISK_BUS_SCSI)
        xml_put(node, "wwn", tf_get_nonempty(slot->block, "wwn"));
    if (!slot->block)
        xml_put(node, "serial", CLOUDINIT_SERIAL);
    if (slot->attached) {
        copy_source(slot->attached, node);
        return true;
    }
    return slot->block ? put_source(call, connection, slot->block, node)
                       : put_cloudinit(call, connection, resource, node);
}

bool disks_define(TfCall *call, virConnect *connection, const TfValue *resource,
                  const GArray *slots, xmlNode *devices)
{
    bool uses_scsi = false;

    for (guint i = 0; i < slots->len; i++) {
        const DiskSlot *slot = &g_array_index(slots, DiskSlot, i);

        if (!define_slot(call, connection, resource, slot, devices))
            return false;
        uses_scsi = uses_scsi || (slot->block && disk_bus(slot->block) == DISK_BUS_SCSI);
    }
    if (uses_scsi) {
        xml_put(devices, "controller/@type", "scsi");
        xml_put(devices, "controller/@model", "virtio-scsi");
    }
    return true;
}

void disks_add_ignition(xmlNode *devices, const char *path, size_t number)
{
    g_autofree char *target = disk_target_name(DISK_BUS_VIRTIO, number);
    xmlNode *node = add_disk(devices, DISK_BUS_VIRTIO, target);

    xml_put(node, "source/@file", path);
    xml_add(node, "readonly");
    xml_put(node, "serial", IGNITION_SERIAL);
}

void disks_move_off_ide(xmlNode *root)
{
    const char *machine = xml_value(root, "os/type/@machine");
    size_t number = 0;

    if (!machine || !strstr(machine, "q35"))
        return;
    XML_FOR_EACH (disk, xml_child(root, "devices"), "disk") {
        while (xml_value_is(disk, "target/@bus", "ide")) {
            g_autofree char *target = disk_target_name(DISK_BUS_SCSI, number++);
            if (domain_find_disk(root, target))
                continue;
            xml_put(disk, "target/@dev", target);
            xml_put(disk, "target/@bus", "sata");
            xml_remove(xml_child(disk, "address"));
        }
    }
}
