/* Refreshes what a NIC's state says about its DHCP reservations. */
#include "terraform/providers/libvirt/reservations/read.h"

#include "terraform/providers/libvirt/address-text.h"
#include "terraform/providers/libvirt/network/read.h"
#include "terraform/providers/libvirt/reservations/dhcp-host.h"

/* If the reservation of a configured address is gone, the address is dropped from the state too.
 * The next plan then has a change, which reserves it again. */
static void forget_lost_entries(TfValue *nic, const xmlNode *network)
{
    g_auto(GStrv) addresses = tf_get_strv(nic, "reserved_addresses");

    tf_set(nic, "reserved_addresses", tf_value_new_list());
    for (char **address = addresses; *address; address++) {
        const Subnet subnet = network_find_subnet(network, *address);
        const xmlNode *entry = dhcp_host_find(&subnet, nic, *address);
        const char *name = dhcp_host_is_ipv6(*address) ? tf_get_nonempty(nic, "hostname") : NULL;

        /* Under another name, an IPv6 entry is one that somebody has put in the place of ours. */
        if (dhcp_host_gives(entry, *address) && (!name || xml_attribute_is(entry, "name", name)))
            tf_append(nic, "reserved_addresses", tf_value_new_string(*address));
        else if (tf_get_bool(nic, "addresses_configured"))
            tf_set(nic, "addresses", tf_value_new_list());
    }
}

/* Fills in what the state lacks. dmacvicar/libvirt empties `addresses` while the guest has no
 * lease, and an import starts with none. */
static void read_entry(TfValue *nic, const xmlNode *entry)
{
    const char *address = xml_attribute(entry, "ip");

    if (!tf_get_nonempty(nic, "hostname"))
        tf_set_string(nic, "hostname", xml_attribute(entry, "name"));
    if (address && tf_is_null(nic, "addresses_configured") && tf_count(nic, "addresses") == 0)
        tf_append(nic, "addresses", tf_value_new_string(address));
}

void reservations_read(TfValue *nic, const xmlNode *network)
{
    forget_lost_entries(nic, network);
    XML_FOR_EACH (ip, network, "ip") {
        XML_FOR_EACH (entry, xml_child(ip, "dhcp"), "host") {
            if (same_mac(xml_attribute(entry, "mac"), tf_get_string(nic, "mac")))
                read_entry(nic, entry);
        }
    }
}
