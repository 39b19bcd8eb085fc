/* The edit is merged into a copy of the live definition, and whatever then differs from the live
 * definition is pending. So an edit costs nothing if the guest has it already, as when it takes
 * back a change that somebody made with `virsh --config`. */
#include "terraform/providers/libvirt/domain/live-change.h"

#include "terraform/providers/libvirt/address-text.h"
#include "terraform/providers/libvirt/domain/addresses.h"
#include "terraform/providers/libvirt/domain/definition.h"
#include "terraform/providers/libvirt/domain/disk-block.h"
#include "terraform/providers/libvirt/domain/disk-change.h"
#include "terraform/providers/libvirt/domain/disks.h"
#include "terraform/providers/libvirt/domain/lookup.h"
#include "terraform/providers/libvirt/domain/merge.h"
#include "terraform/providers/libvirt/domain/nics.h"
#include "terraform/providers/libvirt/domain/pending.h"
#include "terraform/providers/libvirt/domain/schema.h"
#include "terraform/providers/libvirt/xml-path.h"

static bool can_be_plugged(const xmlNode *disk)
{
    return xml_value_is(disk, "target/@bus", "virtio") || xml_value_is(disk, "target/@bus", "scsi");
}

static bool is_cdrom(const xmlNode *disk)
{
    return xml_attribute_is(disk, "device", "cdrom");
}

/* `present` is NULL for a disk that is added, and `wanted` is NULL for one that is removed. */
static void compare_disk(PendingChanges *pending, const xmlNode *present, const xmlNode *wanted)
{
    const xmlNode *disk = present ?: wanted;
    const bool stays = present && wanted;

    if (merge_same_elements(present, wanted))
        return;
    if (stays ? merge_same_elements(xml_child(present, "source"), xml_child(wanted, "source"))
              : !can_be_plugged(disk))
        pending->restart = true;
    else
        pending_add_device(pending, PENDING_DISK, xml_value(disk, "target/@dev"), stays);
}

static void compare_disks(PendingChanges *pending, const xmlNode *live, const xmlNode *wanted)
{
    XML_FOR_EACH (disk, xml_child(wanted, "devices"), "disk") {
        compare_disk(pending, domain_find_disk(live, xml_value(disk, "target/@dev")), disk);
    }
    XML_FOR_EACH (disk, xml_child(live, "devices"), "disk") {
        if (!domain_find_disk(wanted, xml_value(disk, "target/@dev")))
            compare_disk(pending, disk, NULL);
    }
}

/* Asks for a restart if a disk gets another target or the system disk changes, since neither can be
 * done under a running guest. Other disks with a new volume are plugged in anew. */
static void check_disk_places(const DomainChange *change, const xmlNode *live)
{
    const DiskChange *disks = change->disks;
    const int system = disks_find_system(tf_get(change->planned, "disk"));

    for (guint i = 0; i < disks->after->len; i++) {
        const DiskSlot *slot = &g_array_index(disks->after, DiskSlot, i);
        const bool is_present = domain_find_disk(live, slot->target);
        const bool is_renewed = g_ptr_array_find(disks->renewed, slot->target, NULL) && is_present;
        const bool is_new_system = disks->moves_system && (slot->attached || !is_present);

        if ((slot->attached && !xml_value_is(slot->attached, "target/@dev", slot->target)) ||
            ((int)i == system && (is_renewed || is_new_system)))
            change->pending->restart = true;
        if (is_renewed)
            pending_add_device(change->pending, PENDING_DISK, slot->target, true);
    }
}

static bool is_awaited(const DomainChange *change, const char *mac)
{
    for (size_t i = 0; i < tf_count(change->planned, NICS); i++) {
        const TfValue *nic = tf_item(change->planned, NICS, i);

        if (same_mac(tf_get_string(nic, "mac"), mac))
            return nic_is_awaited(nic);
    }
    return false;
}

/* A changed NIC that the resource waits for is unplugged and plugged in again. Otherwise the wait
 * would find its address from the old network. */
static void compare_nics(const DomainChange *change, const xmlNode *live, const xmlNode *wanted)
{
    XML_FOR_EACH (nic, xml_child(wanted, "devices"), "interface") {
        const char *mac = xml_value(nic, "mac/@address");
        const xmlNode *present = domain_find_nic_element(live, mac);

        if (!merge_same_elements(present, nic))
            pending_add_device(change->pending, PENDING_NIC, mac,
                               present && is_awaited(change, mac));
    }
    XML_FOR_EACH (nic, xml_child(live, "devices"), "interface") {
        if (!domain_find_nic_element(wanted, xml_value(nic, "mac/@address")))
            pending_add_device(change->pending, PENDING_NIC, xml_value(nic, "mac/@address"), false);
    }
}

/* Plugs an awaited NIC in anew if it is given another address, and returns whether there is such a
 * NIC. A guest asks for a newly reserved address only when its NIC comes up, or its lease runs
 * out. */
static bool renew_leases(const TfCall *call, const DomainChange *change)
{
    bool any = false;

    for (size_t i = 0; i < tf_count(call->config, NICS); i++) {
        const TfValue *nic = tf_item(change->planned, NICS, i);
        const TfValue *config = tf_item(call->config, NICS, i);
        const TfValue *before = nics_find_same(call->prior, nic);
        const char *address = tf_get_string(config, "addresses.0");
        const bool is_new = address
                                ? !same_address(address, tf_get_string(before, "addresses.0")) &&
                                      !same_address(address, tf_get_string(call->prior, "address"))
                                : !tf_is_known(config, "addresses");

        if (is_new && tf_get_nonempty(before, "network_name") && nic_is_awaited(nic) &&
            !tf_value_equal(tf_get(before, "addresses"), tf_get(nic, "addresses"))) {
            g_autofree char *mac = g_ascii_strdown(tf_get_string(nic, "mac"), -1);

            pending_add_device(change->pending, PENDING_NIC, mac, true);
            any = true;
        }
    }
    return any;
}

static void remove_all(xmlNode *parent, const char *name)
{
    while (xml_child(parent, name))
        xml_remove(xml_child(parent, name));
}

/* Returns a copy of a <domain> with only the parts that cannot be changed without a restart. */
static xmlDoc *copy_fixed_parts(const xmlNode *domain)
{
    xmlDoc *copy = xmlCopyDoc(domain->doc, 1);
    xmlNode *root = xmlDocGetRootElement(copy);

    remove_all(root, "description");
    remove_all(root, "metadata");
    remove_all(xml_child(root, "devices"), "controller");
    remove_all(xml_child(root, "devices"), "disk");
    remove_all(xml_child(root, "devices"), "interface");
    return copy;
}

static bool fixed_parts_differ(const xmlNode *live, const xmlNode *wanted)
{
    g_autoptr(xmlDoc) first = copy_fixed_parts(live);
    g_autoptr(xmlDoc) second = copy_fixed_parts(wanted);

    return !merge_same_elements(xmlDocGetRootElement(first), xmlDocGetRootElement(second));
}

static bool bus_is_used(const xmlNode *devices, int64_t number)
{
    g_autofree char *bus = g_strdup_printf("0x%02x", (unsigned)number);

    for (const xmlNode *device = devices->children; device; device = device->next) {
        if (device->type == XML_ELEMENT_NODE && xml_value_is(device, "address/@type", "pci") &&
            xml_value_is(device, "address/@bus", bus))
            return true;
    }
    return false;
}

static int count_pci_devices(const xmlNode *root)
{
    const xmlNode *devices = xml_child(root, "devices");
    int count = 0;

    XML_FOR_EACH (node, devices, "interface") {
        count++;
    }
    XML_FOR_EACH (node, devices, "disk") {
        count += xml_value_is(node, "target/@bus", "virtio");
    }
    XML_FOR_EACH (node, devices, "controller") {
        count += xml_attribute_is(node, "type", "scsi");
    }
    return count;
}

/* Whether the new devices need more free ports than there are. On PCI Express, as in a q35 machine,
 * each one needs a port that was there at boot. */
static bool lacks_ports(const xmlNode *live, const xmlNode *wanted)
{
    const xmlNode *devices = xml_child(live, "devices");
    bool is_express = false;
    int n_free = 0;

    XML_FOR_EACH (node, devices, "controller") {
        is_express = is_express || xml_attribute_is(node, "model", "pcie-root");
        n_free += xml_attribute_is(node, "model", "pcie-root-port") &&
                  !bus_is_used(devices, xml_number(node, "@index"));
    }
    return is_express && count_pci_devices(wanted) - count_pci_devices(live) > n_free;
}

/* Whether the edit returns to the definition from which the guest was started, so that no restart
 * is needed any more. */
static bool is_taken_back(const DomainChange *change, const xmlNode *after)
{
    g_autofree char *checksum = definition_checksum(after);

    return g_strcmp0(checksum, change->pending->started_from) == 0;
}

void live_change_add(const TfCall *call, DomainChange *change, const xmlNode *before,
                     const xmlNode *after)
{
    const xmlNode *live = xmlDocGetRootElement(change->live);
    PendingChanges *pending = change->pending;

    if (renew_leases(call, change) || change->disks->renewed->len > 0) {
        g_clear_pointer(&pending->started_from, g_free);
    } else if (is_taken_back(change, after)) {
        pending_free(pending);
        change->pending = pending_read(NULL);
        return;
    } else if (pending_is_empty(pending)) {
        pending->started_from = definition_checksum(before);
    }

    g_autoptr(xmlDoc) merged = xmlCopyDoc(change->live, 1);
    xmlNode *wanted = xmlDocGetRootElement(merged);
    merge_definitions(wanted, before, after);
    compare_disks(pending, live, wanted);
    check_disk_places(change, live);
    compare_nics(change, live, wanted);
    if (fixed_parts_differ(live, wanted) || lacks_ports(live, wanted))
        pending->restart = true;
}

bool live_change_plugs_awaited_nic(const DomainChange *change)
{
    for (guint i = 0; i < change->pending->devices->len; i++) {
        const PendingDevice *device = &g_array_index(change->pending->devices, PendingDevice, i);

        if (device->kind == PENDING_NIC && is_awaited(change, device->id))
            return true;
    }
    return false;
}

bool live_change_unplugs(const DomainChange *change)
{
    for (guint i = 0; i < change->pending->devices->len; i++) {
        const PendingDevice *device = &g_array_index(change->pending->devices, PendingDevice, i);
        const xmlNode *present = pending_find_device(device, xmlDocGetRootElement(change->live));

        if (present && !is_cdrom(present))
            return true;
    }
    return false;
}
