/* Finds a volume among the disks of the host's domains. */
#include "terraform/providers/libvirt/volume/usage.h"

#include "terraform/providers/libvirt/diagnostics.h"
#include "terraform/providers/libvirt/volume/lookup.h"
#include "terraform/providers/libvirt/xml-path.h"

void volume_usage_clear(VolumeUsage *usage)
{
    g_clear_pointer(&usage->domains, g_ptr_array_unref);
    g_clear_pointer(&usage->uses, g_array_unref);
}

static bool names_volume(const xmlNode *source, const char *pool, const char *name,
                         const char *path)
{
    return xml_attribute_is(source, "file", path) || xml_attribute_is(source, "dev", path) ||
           (xml_attribute_is(source, "pool", pool) && xml_attribute_is(source, "volume", name));
}

bool volume_usage_find(TfCall *call, virStorageVol *volume, VolumeUsage *usage)
{
    g_autoptr(virStoragePool) pool = virStoragePoolLookupByVolume(volume);
    g_autofree char *path = pool ? virStorageVolGetPath(volume) : NULL;
    if (!path)
        return report_libvirt(call, NULL, "find the volume's path");

    usage->domains = all_domains_list(call, virStorageVolGetConnect(volume), 0);
    usage->uses = g_array_new(false, false, sizeof(VolumeUse));
    for (guint i = 0; usage->domains && i < usage->domains->len; i++) {
        const ListedDomain *domain = usage->domains->pdata[i];

        XML_FOR_EACH (disk, domain->devices, "disk") {
            for (const xmlNode *layer = disk; layer; layer = xml_child(layer, "backingStore")) {
                const VolumeUse use = { domain, disk, layer != disk };

                if (names_volume(xml_child(layer, "source"), virStoragePoolGetName(pool),
                                 virStorageVolGetName(volume), path))
                    g_array_append_val(usage->uses, use);
            }
        }
    }
    return usage->domains != NULL;
}

bool volume_is_used_as_raw(TfCall *call, virStorageVol *volume, const char *ignored_domain)
{
    g_auto(VolumeUsage) usage = { 0 };
    if (!volume_usage_find(call, volume, &usage))
        return false;

    for (guint i = 0; i < usage.uses->len; i++) {
        const VolumeUse *use = &g_array_index(usage.uses, VolumeUse, i);

        if (!use->is_backing_store && !xml_child(use->disk, "readonly") &&
            xml_value_is(use->disk, "driver/@type", "raw") &&
            g_strcmp0(virDomainGetName(use->domain->domain), ignored_domain) != 0)
            return true;
    }
    return false;
}
