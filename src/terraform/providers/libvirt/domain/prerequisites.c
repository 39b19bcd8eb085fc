/* Starting a domain's networks and pools. */
#include "terraform/providers/libvirt/domain/prerequisites.h"

#include "terraform/providers/libvirt/diagnostics.h"
#include "terraform/providers/libvirt/network/control.h"
#include "terraform/providers/libvirt/network/reconnect.h"
#include "terraform/providers/libvirt/volume/lookup.h"
#include "terraform/providers/libvirt/xml-path.h"

static bool start_network_of(TfCall *call, virConnect *connection, const xmlNode *nic)
{
    const char *name = xml_value(nic, "source/@network");
    g_autoptr(virNetwork) network = name ? virNetworkLookupByName(connection, name) : NULL;

    if (!network || virNetworkIsActive(network) == 1)
        return true;
    return network_start(call, network, NULL) && network_reconnect(call, network);
}

static bool start_pool_of(TfCall *call, virConnect *connection, const xmlNode *disk)
{
    const char *name = xml_value(disk, "source/@pool");
    g_autoptr(virStoragePool) pool = name ? virStoragePoolLookupByName(connection, name) : NULL;

    return !pool || virStoragePoolIsActive(pool) == 1 || storage_refresh(call, pool);
}

bool prerequisites_start(TfCall *call, virDomain *domain)
{
    virConnect *connection = virDomainGetConnect(domain);
    g_autoptr(xmlDoc) document =
        parse_libvirt_xml(call, virDomainGetXMLDesc(domain, VIR_DOMAIN_XML_INACTIVE), "domain");
    const xmlNode *devices = xml_child(xmlDocGetRootElement(document), "devices");

    XML_FOR_EACH (nic, devices, "interface") {
        if (!start_network_of(call, connection, nic))
            return false;
    }
    XML_FOR_EACH (disk, devices, "disk") {
        if (!start_pool_of(call, connection, disk))
            return false;
    }
    return document != NULL;
}
