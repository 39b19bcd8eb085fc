/* The cloud-init CD of a libvirt_domain: finding it, and changing it while the domain runs. */
#include "terraform/resources/libvirt/domain/domain.h"
#include "terraform/resources/libvirt/storage.h"
#include "terraform/resources/libvirt/xml-path.h"

char *cloudinit_path(TfCall *call, virConnect *connection)
{
    g_autofree char *key = storage_key_in(tf_get_string(call->state, "cloudinit"));
    g_autoptr(virStorageVol) volume = storage_find_volume(call, connection, key, "cloudinit");
    if (!volume)
        return NULL;

    char *path = virStorageVolGetPath(volume);
    if (!path)
        report_libvirt(call, "cloudinit", "find the volume's path");
    return path;
}

const xmlNode *cloudinit_find_drive(const xmlNode *devices)
{
    XML_FOR_EACH (node, devices, "disk") {
        if (xml_value_is(node, "serial", CLOUDINIT_SERIAL))
            return node;
    }
    return NULL;
}

/* Releases of the peer before 0.7 did not mark the drive. */
static xmlNode *find_drive(const TfCall *call, const xmlNode *devices)
{
    const char *old_id = tf_get_nonempty(call->prior, "cloudinit");
    g_autofree char *old_path = storage_key_in(old_id ? old_id : "");

    XML_FOR_EACH (node, devices, "disk") {
        if (xml_value_is(node, "source/@file", old_path))
            return node;
    }
    return (xmlNode *)cloudinit_find_drive(devices);
}

static bool load_drive(TfCall *call, virDomain *domain, xmlNode *drive, const char *path)
{
    unsigned flags = VIR_DOMAIN_DEVICE_MODIFY_CONFIG;

    if (virDomainIsActive(domain) == 1)
        flags |= VIR_DOMAIN_DEVICE_MODIFY_LIVE | VIR_DOMAIN_DEVICE_MODIFY_FORCE;
    xml_remove(xml_child(drive, "source"));
    xml_put(drive, "source/@file", path);

    g_autofree char *text = xml_format(drive);
    return virDomainUpdateDeviceFlags(domain, text, flags) == 0 ||
           report_libvirt(call, "cloudinit", "change the cloud-init CD");
}

bool cloudinit_change(TfCall *call, virDomain *domain)
{
    g_autoptr(xmlDoc) document = domain_describe(call, domain);
    if (!document)
        return false;

    xmlNode *drive = find_drive(call, xml_child(xmlDocGetRootElement(document), "devices"));
    if (!drive)
        return tf_error(call, "cloudinit", "The domain has no cloud-init drive",
                        "It has been removed. Apply with -replace to make a new domain.");

    const bool wanted = tf_get_nonempty(call->state, "cloudinit");
    g_autofree char *path = wanted ? cloudinit_path(call, virDomainGetConnect(domain)) : NULL;
    if (wanted && !path)
        return false;

    /* A new image usually has the old one's path, and QEMU would go on reading the deleted file. */
    return load_drive(call, domain, drive, NULL) &&
           (!path || load_drive(call, domain, drive, path));
}
