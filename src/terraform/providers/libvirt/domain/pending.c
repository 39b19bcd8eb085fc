/* Reading and writing the list of a domain's pending changes. */
#include "terraform/providers/libvirt/domain/pending.h"

#include "terraform/providers/libvirt/diagnostics.h"
#include "terraform/providers/libvirt/domain/lookup.h"
#include "terraform/providers/libvirt/domain/metadata.h"
#include "terraform/providers/libvirt/xml-path.h"

#define ELEMENT "pending"

static const char *const id_attributes[] = { [PENDING_DISK] = "@target", [PENDING_NIC] = "@mac" };

static void clear_device(void *data)
{
    PendingDevice *device = data;

    g_free(device->id);
}

PendingChanges *pending_read(const xmlNode *live)
{
    const xmlNode *element = metadata_find(live, ELEMENT);
    PendingChanges *pending = g_new0(PendingChanges, 1);

    pending->restart = xml_child(element, "restart") != NULL;
    pending->started_from = g_strdup(xml_value(element, "restart/@from"));
    pending->devices = g_array_new(false, false, sizeof(PendingDevice));
    g_array_set_clear_func(pending->devices, clear_device);
    XML_FOR_EACH (entry, element, "device") {
        const PendingKind kind =
            xml_value(entry, id_attributes[PENDING_NIC]) ? PENDING_NIC : PENDING_DISK;

        pending_add_device(pending, kind, xml_value(entry, id_attributes[kind]),
                           xml_attribute_is(entry, "replug", "yes"));
    }
    return pending;
}

bool pending_store(TfCall *call, virDomain *domain, const PendingChanges *pending)
{
    g_autoptr(xmlDoc) document = xml_new(ELEMENT);
    xmlNode *element = xmlDocGetRootElement(document);

    if (pending->restart)
        xml_put(xml_add(element, "restart"), "@from", pending->started_from);
    for (guint i = 0; i < pending->devices->len; i++) {
        const PendingDevice *device = &g_array_index(pending->devices, PendingDevice, i);
        xmlNode *entry = xml_add(element, "device");

        xml_put(entry, id_attributes[device->kind], device->id);
        xml_put(entry, "@replug", device->replug ? "yes" : NULL);
    }
    return metadata_store(domain, ELEMENT, pending_is_empty(pending) ? NULL : element,
                          VIR_DOMAIN_AFFECT_LIVE) ||
           report_libvirt(call, NULL, "record the domain's pending changes");
}

void pending_free(PendingChanges *pending)
{
    g_free(pending->started_from);
    g_array_unref(pending->devices);
    g_free(pending);
}

bool pending_is_empty(const PendingChanges *pending)
{
    return !pending->restart && pending->devices->len == 0;
}

void pending_add_device(PendingChanges *pending, PendingKind kind, const char *id, bool replug)
{
    if (!id)
        return;
    for (guint i = 0; i < pending->devices->len; i++) {
        PendingDevice *device = &g_array_index(pending->devices, PendingDevice, i);

        if (device->kind == kind && g_str_equal(device->id, id)) {
            device->replug = device->replug || replug;
            return;
        }
    }

    const PendingDevice added = { kind, g_strdup(id), replug };
    g_array_append_val(pending->devices, added);
}

xmlNode *pending_find_device(const PendingDevice *device, const xmlNode *root)
{
    return device->kind == PENDING_DISK ? domain_find_disk(root, device->id)
                                        : domain_find_nic_element(root, device->id);
}
