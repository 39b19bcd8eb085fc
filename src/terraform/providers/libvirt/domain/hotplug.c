/* Plugging and unplugging devices. Each is plugged in as the stored definition has it, with its
 * address, so that the guest finds it in the same place after its next boot. */
#include "terraform/providers/libvirt/domain/hotplug.h"

#include "terraform/providers/libvirt/diagnostics.h"
#include "terraform/providers/libvirt/domain/lookup.h"
#include "terraform/providers/libvirt/domain/prerequisites.h"
#include "terraform/providers/libvirt/domain/schema.h"
#include "terraform/providers/libvirt/xml-path.h"

enum {
    UNPLUG_LIMIT_MS = 15000,
    UNPLUG_POLL_MS = 100,
};

typedef struct {
    TfCall *call;
    virDomain *domain;
    PendingChanges *pending;
    const xmlNode *stored;
    const xmlNode *live; /* as it was at the start */
} Hotplug;

static bool update_device(virDomain *domain, const xmlNode *node, unsigned flags)
{
    g_autofree char *text = xml_format(node);

    return virDomainUpdateDeviceFlags(domain, text, VIR_DOMAIN_DEVICE_MODIFY_LIVE | flags) == 0;
}

/* The CD is ejected first, since the new one may have the old one's path. */
static bool change_cd(const Hotplug *hotplug, const xmlNode *drive)
{
    xmlNode *empty = xmlDocCopyNode((xmlNode *)drive, drive->doc, 1);

    xml_remove(xml_child(empty, "source"));
    const bool done = update_device(hotplug->domain, empty, VIR_DOMAIN_DEVICE_MODIFY_FORCE) &&
                      update_device(hotplug->domain, drive, VIR_DOMAIN_DEVICE_MODIFY_FORCE);
    xmlFreeNode(empty);
    return done || report_libvirt(hotplug->call, NULL, "change the CD in %s",
                                  xml_value(drive, "target/@dev"));
}

/* The link goes down and up, which tells the guest that it may be on another network. */
static bool reconnect_nic(virDomain *domain, const xmlNode *nic)
{
    xmlNode *down = xmlDocCopyNode((xmlNode *)nic, nic->doc, 1);

    xml_put(down, "link/@state", "down");
    const bool done = update_device(domain, down, 0) && update_device(domain, nic, 0);
    xmlFreeNode(down);
    return done;
}

/* Returns whether the device has gone in time. libvirt only asks the guest to release it, and the
 * guest may be slow or never answer. */
static bool unplug(const Hotplug *hotplug, const PendingDevice *device, const xmlNode *node)
{
    TfCall *call = hotplug->call;
    const uint64_t limit = MIN(domain_shutdown_limit(call->state) ?: G_MAXUINT64, UNPLUG_LIMIT_MS);
    const gint64 deadline = g_get_monotonic_time() + (gint64)limit * G_TIME_SPAN_MILLISECOND;
    g_autofree char *text = xml_format(node);

    if (virDomainDetachDeviceFlags(hotplug->domain, text, VIR_DOMAIN_DEVICE_MODIFY_LIVE) < 0)
        return false;
    for (;;) {
        g_autoptr(xmlDoc) live = domain_describe_live(call, hotplug->domain);

        if (!pending_find_device(device, xmlDocGetRootElement(live)))
            return live != NULL;
        if (g_cancellable_is_cancelled(call->cancellable))
            return tf_error(call, NULL, "Interrupted", "The guest has not let go of %s yet.",
                            device->id);
        if (g_get_monotonic_time() > deadline)
            return false;
        g_usleep(UNPLUG_POLL_MS * G_TIME_SPAN_MILLISECOND);
    }
}

static bool attach(virDomain *domain, const xmlNode *node)
{
    g_autofree char *text = xml_format(node);

    return virDomainAttachDeviceFlags(domain, text, VIR_DOMAIN_DEVICE_MODIFY_LIVE) == 0;
}

/* Tries again without the PCI address, because a device that somebody has plugged into the running
 * guest alone may have taken it. */
static bool attach_anywhere(virDomain *domain, xmlNode *node)
{
    if (attach(domain, node))
        return true;
    if (!xml_value_is(node, "address/@type", "pci"))
        return false;
    xml_remove(xml_child(node, "address"));
    return attach(domain, node);
}

static xmlNode *find_scsi_controller(const xmlNode *root, const xmlNode *disk)
{
    XML_FOR_EACH (node, xml_child(root, "devices"), "controller") {
        if (xml_attribute_is(node, "type", "scsi") &&
            xml_attribute_is(node, "index", xml_value(disk, "address/@controller")))
            return node;
    }
    return NULL;
}

/* Plugs in the SCSI controller that a disk needs. Left to itself, libvirt would plug in one of
 * another model. */
static bool attach_controller(const Hotplug *hotplug, const xmlNode *node)
{
    xmlNode *controller = find_scsi_controller(hotplug->stored, node);
    if (!controller || !xml_value_is(node, "target/@bus", "scsi"))
        return true;

    g_autoptr(xmlDoc) live = domain_describe_live(hotplug->call, hotplug->domain);
    return find_scsi_controller(xmlDocGetRootElement(live), node) ||
           attach_anywhere(hotplug->domain, controller);
}

/* The plan announces no restart for an added device. So if the machine cannot take the device while
 * it runs, this apply fails, and the next one restarts the domain. Other failures, such as a
 * missing file, lead to no restart, since the domain would not boot again. */
static bool plug(const Hotplug *hotplug, const PendingDevice *device, xmlNode *node)
{
    if (attach_controller(hotplug, node) && attach_anywhere(hotplug->domain, node))
        return true;

    const bool needs_restart = last_error_is(VIR_ERR_OPERATION_UNSUPPORTED) ||
                               strstr(virGetLastErrorMessage(), "PCI") ||
                               strstr(virGetLastErrorMessage(), "hotplug");
    tf_error(hotplug->call, NULL, "Cannot add a device to the running guest",
             "For %s, libvirt says: %s\nThe change is pending, and the next apply will %s.",
             device->id, virGetLastErrorMessage(),
             needs_restart ? "restart the domain for it" : "try again");
    hotplug->pending->restart = needs_restart;
    pending_store(hotplug->call, hotplug->domain, hotplug->pending);
    return false;
}

/* Changes a device in place if that is possible, and otherwise unplugs it. Returns whether it still
 * has to be plugged in. */
static bool change_or_unplug(const Hotplug *hotplug, const PendingDevice *device)
{
    const xmlNode *wanted = pending_find_device(device, hotplug->stored);
    const xmlNode *present = pending_find_device(device, hotplug->live);

    if (!present)
        return wanted != NULL;
    if (xml_attribute_is(wanted, "device", "cdrom")) {
        change_cd(hotplug, wanted);
        return false;
    }
    if (wanted && !device->replug &&
        (device->kind == PENDING_DISK || reconnect_nic(hotplug->domain, wanted)))
        return false;
    if (!unplug(hotplug, device, present))
        hotplug->pending->restart = true;
    return wanted != NULL;
}

bool hotplug_apply(TfCall *call, virDomain *domain, PendingChanges *pending)
{
    g_autoptr(xmlDoc) stored = domain_describe(call, domain);
    g_autoptr(xmlDoc) live = stored ? domain_describe_live(call, domain) : NULL;
    const Hotplug hotplug = { call, domain, pending, xmlDocGetRootElement(stored),
                              xmlDocGetRootElement(live) };
    GArray *devices = pending->devices;

    if (tf_failed(call) || !prerequisites_start(call, domain))
        return false;

    /* All devices are unplugged first, since the new ones may need their addresses. */
    for (guint i = devices->len; i-- > 0;) {
        PendingDevice *device = &g_array_index(devices, PendingDevice, i);
        const bool to_be_plugged = change_or_unplug(&hotplug, device);

        if (tf_failed(call))
            return false;
        if (pending->restart)
            return pending_store(call, domain, pending);
        device->replug = false;
        if (!to_be_plugged)
            g_array_remove_index(devices, i);
    }
    if (!pending_store(call, domain, pending))
        return false;

    while (devices->len > 0) {
        const PendingDevice *device = &g_array_index(devices, PendingDevice, 0);

        if (!plug(&hotplug, device, pending_find_device(device, hotplug.stored)))
            return false;
        g_array_remove_index(devices, 0);
    }
    return pending_store(call, domain, pending);
}
