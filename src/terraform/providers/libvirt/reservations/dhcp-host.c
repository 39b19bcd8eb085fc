/* Reading the <host> entries in a network's <dhcp>. */
#include "terraform/providers/libvirt/reservations/dhcp-host.h"

#include "terraform/providers/libvirt/address-text.h"

bool dhcp_host_is_ipv6(const char *address)
{
    return strchr(address, ':') != NULL;
}

bool dhcp_host_is_for(const xmlNode *entry, const TfValue *nic, const char *address)
{
    if (dhcp_host_is_ipv6(address))
        return same_address(xml_attribute(entry, "ip"), address);
    return same_mac(xml_attribute(entry, "mac"), tf_get_string(nic, "mac"));
}

const xmlNode *dhcp_host_find(const Subnet *subnet, const TfValue *nic, const char *address)
{
    XML_FOR_EACH (entry, xml_child(subnet->node, "dhcp"), "host") {
        if (dhcp_host_is_for(entry, nic, address))
            return entry;
    }
    return NULL;
}

bool dhcp_host_gives(const xmlNode *entry, const char *address)
{
    return same_address(xml_attribute(entry, "ip"), address);
}

const char *dhcp_host_client(const xmlNode *entry)
{
    return xml_attribute(entry, "mac") ?: xml_attribute(entry, "name") ?: "";
}

const char *dhcp_host_first_of_family(GStrv addresses, bool ipv6)
{
    while (*addresses && dhcp_host_is_ipv6(*addresses) != ipv6)
        addresses++;
    return *addresses;
}
