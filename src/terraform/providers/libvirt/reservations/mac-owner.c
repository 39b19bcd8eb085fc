/* Finds out which domain has the MAC in a DHCP lease or reservation. */
#include "terraform/providers/libvirt/reservations/mac-owner.h"

#include "terraform/providers/libvirt/address-text.h"
#include "terraform/providers/libvirt/diagnostics.h"
#include "terraform/providers/libvirt/network/read.h"
#include "terraform/providers/libvirt/reservations/dhcp-host.h"
#include "terraform/providers/libvirt/xml-path.h"

#define QEMU_MAC_PREFIX "52:54:00:"

static bool has_nic(virDomain *domain, const char *mac)
{
    g_autofree char *text = virDomainGetXMLDesc(domain, 0);
    g_autoptr(xmlDoc) document = text ? xml_parse(text, "domain", NULL) : NULL;

    XML_FOR_EACH (nic, xml_child(xmlDocGetRootElement(document), "devices"), "interface") {
        if (same_mac(xml_value(nic, "mac/@address"), mac))
            return true;
    }
    return false;
}

char *mac_owner_find_domain(virNetwork *network, const char *mac)
{
    virConnect *connection = virNetworkGetConnect(network);
    g_autofree virDomain **domains = NULL;
    const int count = mac ? virConnectListAllDomains(connection, &domains, 0) : 0;
    char *holder = count < 0 ? g_strdup("that cannot be listed") : NULL;

    for (int i = 0; i < count; i++) {
        if (!holder && has_nic(domains[i], mac))
            holder = g_strdup(virDomainGetName(domains[i]));
        virDomainFree(domains[i]);
    }
    return holder;
}

bool mac_owner_find_lease(virNetwork *network, const char *address, char **mac)
{
    g_autofree virNetworkDHCPLease **leases = NULL;
    const int count = virNetworkGetDHCPLeases(network, NULL, &leases, 0);

    for (int i = 0; i < count; i++) {
        if (!*mac && same_address(leases[i]->ipaddr, address))
            *mac = g_strdup(leases[i]->mac);
        virNetworkDHCPLeaseFree(leases[i]);
    }
    return count >= 0 || last_error_is(VIR_ERR_NO_SUPPORT);
}

/* A MAC that is not one of QEMU's belongs to something else on the bridge, such as a container. */
bool mac_owner_is_gone(virNetwork *network, const char *mac)
{
    if (!mac || !g_str_has_prefix(mac, QEMU_MAC_PREFIX))
        return false;

    g_autofree char *holder = mac_owner_find_domain(network, mac);
    return !holder;
}

/* Returns the MAC in the entry that reserves the address for a host of that name, or NULL. */
static char *find_mac_of_entry(virNetwork *network, const char *address, const char *name)
{
    g_autofree char *text = name ? virNetworkGetXMLDesc(network, 0) : NULL;
    g_autoptr(xmlDoc) document = text ? xml_parse(text, "network", NULL) : NULL;
    const Subnet subnet = network_find_subnet(xmlDocGetRootElement(document), address);

    XML_FOR_EACH (entry, xml_child(subnet.node, "dhcp"), "host") {
        if (dhcp_host_gives(entry, address) && xml_attribute_is(entry, "name", name))
            return g_strdup(xml_attribute(entry, "mac"));
    }
    return NULL;
}

char *mac_owner_find_reusable(virNetwork *network, const TfValue *nic, const char *domain_name)
{
    g_auto(GStrv) addresses = tf_get_strv(nic, "addresses");
    const char *address = dhcp_host_first_of_family(addresses, false);
    if (!address)
        return NULL;

    g_autofree char *mac =
        find_mac_of_entry(network, address, tf_get_nonempty(nic, "hostname") ?: domain_name);
    if (!mac)
        mac_owner_find_lease(network, address, &mac);
    return mac_owner_is_gone(network, mac) ? g_steal_pointer(&mac) : NULL;
}
