/* The list, in a domain's <metadata>, of the disks whose volumes have been deleted. */
#include "terraform/providers/libvirt/domain/deleted-volumes.h"

#include "terraform/providers/libvirt/diagnostics.h"
#include "terraform/providers/libvirt/domain/device-map.h"
#include "terraform/providers/libvirt/domain/metadata.h"
#include "terraform/providers/libvirt/volume/lookup.h"
#include "terraform/providers/libvirt/xml-path.h"

#define ELEMENT "deleted"

/* Terraform may delete two volumes of one domain at once. */
static GMutex lock;

bool deleted_volumes_exist(const xmlNode *root)
{
    return metadata_find(root, ELEMENT) != NULL;
}

bool deleted_volumes_include(const xmlNode *root, const char *target)
{
    XML_FOR_EACH (entry, metadata_find(root, ELEMENT), "volume") {
        if (xml_attribute_is(entry, "target", target))
            return true;
    }
    return false;
}

void deleted_volumes_forget(xmlNode *root)
{
    metadata_remove(root, ELEMENT);
}

static bool is_volume(const xmlNode *root, const xmlNode *disk, virStorageVol *volume,
                      const char *pool)
{
    const char *key = virStorageVolGetKey(volume);
    const char *recorded = device_map_target_of(root, key);

    return (recorded && xml_value_is(disk, "target/@dev", recorded)) ||
           xml_value_is(disk, "source/@file", key) ||
           (xml_value_is(disk, "source/@pool", pool) &&
            xml_value_is(disk, "source/@volume", virStorageVolGetName(volume)));
}

/* A domain that vanishes meanwhile, or has no stored definition, needs no mark. */
static bool mark_domain(virDomain *domain, virStorageVol *volume, const char *pool)
{
    g_autofree char *text = virDomainGetXMLDesc(domain, VIR_DOMAIN_XML_INACTIVE);
    g_autoptr(xmlDoc) document = text ? xml_parse(text, "domain", NULL) : NULL;
    const xmlNode *root = xmlDocGetRootElement(document);
    g_autoptr(xmlDoc) element = xml_new(ELEMENT);
    bool uses_volume = false;

    XML_FOR_EACH (disk, xml_child(root, "devices"), "disk") {
        const char *target = xml_value(disk, "target/@dev");
        const bool matches =
            xml_attribute_is(disk, "device", "disk") && is_volume(root, disk, volume, pool);

        if (matches || deleted_volumes_include(root, target))
            xml_put(xml_add(xmlDocGetRootElement(element), "volume"), "@target", target);
        uses_volume = uses_volume || matches;
    }
    return !uses_volume ||
           metadata_store(domain, ELEMENT, xmlDocGetRootElement(element),
                          VIR_DOMAIN_AFFECT_CONFIG) ||
           last_error_is(VIR_ERR_NO_DOMAIN);
}

bool deleted_volumes_mark(TfCall *call, virStorageVol *volume)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    g_autoptr(virStoragePool) pool = virStoragePoolLookupByVolume(volume);
    g_autofree virDomain **domains = NULL;
    const int count = pool ? virConnectListAllDomains(virStorageVolGetConnect(volume), &domains,
                                                      VIR_CONNECT_LIST_DOMAINS_PERSISTENT)
                           : -1;
    bool done = count >= 0 || report_libvirt(call, NULL, "find the domains that use the volume");

    for (int i = 0; i < count; i++) {
        if (done && !mark_domain(domains[i], volume, virStoragePoolGetName(pool)))
            done = report_libvirt(call, NULL, "tell the domain %s that its volume goes",
                                  virDomainGetName(domains[i]));
        virDomainFree(domains[i]);
    }
    return done;
}
