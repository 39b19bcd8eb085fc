/* Pairing disk blocks with a domain's disks. libvirt sorts disks by bus, so positions tell nothing.
 */
#include "terraform/providers/libvirt/domain/disk-match.h"

#include "terraform/providers/libvirt/domain/device-map.h"
#include "terraform/providers/libvirt/domain/disk-block.h"
#include "terraform/providers/libvirt/domain/lookup.h"
#include "terraform/providers/libvirt/resource-import.h"
#include "terraform/providers/libvirt/volume/lookup.h"
#include "terraform/providers/libvirt/xml-path.h"

static char *read_url(const xmlNode *source)
{
    const char *name = xml_attribute(source, "name");
    const char *port = xml_value(source, "host/@port");
    g_autofree char *path = g_strconcat(name && *name == '/' ? "" : "/", name, NULL);

    return g_uri_join(G_URI_FLAGS_ENCODED_QUERY, xml_attribute(source, "protocol"), NULL,
                      xml_value(source, "host/@name"),
                      port ? (int)xml_number(source, "host/@port") : -1, path,
                      xml_attribute(source, "query"), NULL);
}

/* In a pool of files, a volume's key is its path, which is known even while the pool is stopped. */
static char *path_in_pool(virStoragePool *pool, const char *name)
{
    static const char *const pools_of_files[] = { "dir", "fs", "netfs", NULL };
    g_autofree char *text = virStoragePoolGetXMLDesc(pool, 0);
    g_autoptr(xmlDoc) document = text ? xml_parse(text, "pool", NULL) : NULL;
    const xmlNode *root = xmlDocGetRootElement(document);
    const char *folder = xml_value(root, "target/path");

    if (!folder || !g_strv_contains(pools_of_files, xml_attribute(root, "type") ?: ""))
        return NULL;
    return g_build_filename(folder, name, NULL);
}

static char *read_volume_key(virConnect *connection, const xmlNode *source)
{
    const char *name = xml_attribute(source, "volume");
    g_autoptr(virStoragePool) pool =
        virStoragePoolLookupByName(connection, xml_attribute(source, "pool"));
    if (!pool)
        return NULL;

    g_autoptr(virStorageVol) volume = virStorageVolLookupByName(pool, name);
    return volume ? g_strdup(virStorageVolGetKey(volume)) : path_in_pool(pool, name);
}

/* A `file` whose name ends in .iso means a CD-ROM. So a hard disk with such a name can only be
 * described by `volume_id`, even if the domain names it by its path (see apparmor.h). */
static bool needs_volume_id(virConnect *connection, const xmlNode *node)
{
    const char *file = xml_value(node, "source/@file");
    if (!file || !g_str_has_suffix(file, ".iso") || !xml_attribute_is(node, "device", "disk"))
        return false;

    g_autoptr(virStorageVol) volume = virStorageVolLookupByKey(connection, file);
    return volume != NULL;
}

TfValue *disk_from_node(virConnect *connection, const xmlNode *node)
{
    const xmlNode *source = xml_child(node, "source");
    TfValue *disk = tf_value_new_object();

    if (xml_attribute(source, "volume")) {
        g_autofree char *key = read_volume_key(connection, source);
        tf_set_string(disk, "volume_id", key);
    } else if (xml_attribute(source, "protocol")) {
        g_autofree char *url = read_url(source);
        tf_set_string(disk, "url", url);
    }
    tf_set_string(disk, needs_volume_id(connection, node) ? "volume_id" : "file",
                  xml_attribute(source, "file"));
    tf_set_string(disk, "block_device", xml_attribute(source, "dev"));
    tf_set_bool(disk, "scsi", xml_value_is(node, "target/@bus", "scsi"));
    tf_set_string(disk, "wwn", xml_value(node, "wwn"));
    return disk;
}

static bool is_cdrom(const xmlNode *node)
{
    return xml_attribute_is(node, "device", "cdrom");
}

/* Before 0.7, dmacvicar/libvirt gave the drive no serial number. Such a drive is recognised by the
 * path of its image. */
xmlNode *disks_find_cloudinit(const xmlNode *root, const TfValue *resource)
{
    const char *id = tf_get_nonempty(resource, "cloudinit");
    g_autofree char *path = id ? storage_key_in(id) : NULL;
    xmlNode *unmarked = NULL;

    XML_FOR_EACH (node, xml_child(root, "devices"), "disk") {
        if (xml_value_is(node, "serial", CLOUDINIT_SERIAL))
            return node;
        if (path && is_cdrom(node) && xml_value_is(node, "source/@file", path))
            unmarked = node;
    }
    return unmarked;
}

/* Returns the disks that a block could stand for, and that are not among `nodes` yet. */
static GPtrArray *list_unmatched(const xmlNode *root, const TfValue *resource, GPtrArray *nodes)
{
    const xmlNode *cloudinit = disks_find_cloudinit(root, resource);
    GPtrArray *unmatched = g_ptr_array_new();

    XML_FOR_EACH (node, xml_child(root, "devices"), "disk") {
        if (node != cloudinit && !xml_value_is(node, "serial", IGNITION_SERIAL) &&
            !g_ptr_array_find(nodes, node, NULL))
            g_ptr_array_add(unmatched, node);
    }
    return unmatched;
}

/* Gives `node` to the first block that has no disk yet, and whose source is that of `layer`. */
static bool match_by_source(virConnect *connection, xmlNode *node, const xmlNode *layer,
                            const TfValue *disks, GPtrArray *nodes)
{
    g_autoptr(TfValue) seen = disk_from_node(connection, layer);

    for (guint i = 0; i < nodes->len; i++) {
        if (!nodes->pdata[i] && disk_same_source(seen, tf_item(disks, NULL, i))) {
            nodes->pdata[i] = node;
            return true;
        }
    }
    return false;
}

/* A stored definition lists the layers below a disk only once a snapshot has added to them. */
void disks_match_sources(virConnect *connection, const xmlNode *root, const TfValue *resource,
                         const TfValue *disks, GPtrArray *nodes)
{
    g_autoptr(GPtrArray) unmatched = list_unmatched(root, resource, nodes);

    for (guint i = 0; i < unmatched->len; i++) {
        if (match_by_source(connection, unmatched->pdata[i], unmatched->pdata[i], disks, nodes))
            unmatched->pdata[i] = NULL;
    }
    for (guint i = 0; i < unmatched->len; i++) {
        const xmlNode *layer = xml_child(unmatched->pdata[i], "backingStore");

        while (layer && !match_by_source(connection, unmatched->pdata[i], layer, disks, nodes))
            layer = xml_child(layer, "backingStore");
    }
}

static const char *recorded_target(const xmlNode *root, const TfValue *disk)
{
    g_autofree char *source = disk_source(disk);

    return device_map_target_of(root, source);
}

static bool is_on_bus(const xmlNode *node, DiskBus bus)
{
    if (bus == DISK_BUS_IDE || is_cdrom(node))
        return bus == DISK_BUS_IDE && is_cdrom(node);
    return xml_value_is(node, "target/@bus", "scsi") == (bus == DISK_BUS_SCSI);
}

/* Matches the blocks that are not in the device map. A block's disk is normally the one at the
 * target that a new domain would give it. But dmacvicar/libvirt sorts the blocks in its state, so
 * if as many disks as blocks are left, they are paired in order. */
static void match_by_place(const xmlNode *root, const TfValue *disks, DiskBus bus,
                           GPtrArray *unmatched, GPtrArray *nodes)
{
    g_autoptr(GArray) blocks = g_array_new(false, false, sizeof(guint));
    g_autoptr(GPtrArray) candidates = g_ptr_array_new();

    for (guint i = 0; i < nodes->len; i++) {
        const TfValue *disk = tf_item(disks, NULL, i);

        if (!nodes->pdata[i] && disk_bus(disk) == bus && !recorded_target(root, disk))
            g_array_append_val(blocks, i);
    }
    for (guint i = 0; i < unmatched->len; i++) {
        if (is_on_bus(unmatched->pdata[i], bus))
            g_ptr_array_add(candidates, unmatched->pdata[i]);
    }
    for (guint i = 0; i < blocks->len; i++) {
        const guint index = g_array_index(blocks, guint, i);
        g_autofree char *target = disk_target_name(bus, disk_target_number(disks, index));
        xmlNode *node =
            blocks->len == candidates->len ? candidates->pdata[i] : domain_find_disk(root, target);

        if (g_ptr_array_remove(unmatched, node))
            nodes->pdata[index] = node;
    }
}

GPtrArray *disks_match_state(virConnect *connection, const xmlNode *root, const TfValue *resource)
{
    const TfValue *disks = tf_get(resource, "disk");
    GPtrArray *nodes = g_ptr_array_new();

    g_ptr_array_set_size(nodes, (int)tf_count(disks, NULL));
    disks_match_sources(connection, root, resource, disks, nodes);

    g_autoptr(GPtrArray) unmatched = list_unmatched(root, resource, nodes);
    for (guint i = 0; i < nodes->len; i++) {
        xmlNode *node = domain_find_disk(root, recorded_target(root, tf_item(disks, NULL, i)));

        if (!nodes->pdata[i] && g_ptr_array_remove(unmatched, node))
            nodes->pdata[i] = node;
    }
    for (DiskBus bus = 0; bus < N_DISK_BUSES; bus++)
        match_by_place(root, disks, bus, unmatched, nodes);
    return nodes;
}

static bool refuse_unknown_volume(TfCall *call, const xmlNode *node)
{
    return tf_error(call, NULL, "Cannot find a disk's volume",
                    "The disk %s is the volume \"%s\" of the pool \"%s\", which is stopped or "
                    "missing. Start the pool, and import the domain again.",
                    xml_value(node, "target/@dev"), xml_value(node, "source/@volume"),
                    xml_value(node, "source/@pool"));
}

bool disks_read(TfCall *call, virConnect *connection, const xmlNode *root)
{
    const bool importing = is_being_imported(call);
    g_autoptr(GPtrArray) nodes = disks_match_state(connection, root, call->state);
    g_autoptr(GPtrArray) unmatched = list_unmatched(root, call->state, nodes);
    g_autoptr(TfValue) disks = tf_value_new_list();

    for (guint i = 0; i < nodes->len; i++) {
        if (nodes->pdata[i])
            tf_append(disks, NULL, tf_value_copy(tf_item(call->state, "disk", i)));
    }
    for (guint i = 0; i < unmatched->len; i++) {
        const xmlNode *node = unmatched->pdata[i];
        g_autoptr(TfValue) disk = disk_from_node(connection, node);
        g_autofree char *source = disk_source(disk);

        if (importing && !source && xml_value(node, "source/@volume"))
            return refuse_unknown_volume(call, node);
        if (source && (importing || device_map_target_of(root, source)))
            tf_append(disks, NULL, g_steal_pointer(&disk));
    }
    tf_set(call->state, "disk", g_steal_pointer(&disks));
    return true;
}
