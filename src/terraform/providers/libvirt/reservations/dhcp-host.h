/* Reading the <host> entries in a network's <dhcp>. Each entry reserves one address for one client.
 * In all of reservations/, `nic` is a network_interface block of a libvirt_domain. */
#pragma once

#include "terraform/plugin/value.h"
#include "terraform/providers/libvirt/network/read.h"
#include "util/xml.h"

bool dhcp_host_is_ipv6(const char *address);

/* Whether the entry is the NIC's own for the family of `address`. An IPv4 entry is recognised by
 * its MAC. DHCPv6 knows no MACs, so an IPv6 entry is recognised by the address itself. */
bool dhcp_host_is_for(const xmlNode *entry, const TfValue *nic, const char *address);

/* Returns the subnet's entry for which dhcp_host_is_for() holds, or NULL. */
const xmlNode *dhcp_host_find(const Subnet *subnet, const TfValue *nic, const char *address);

/* Whether the entry, which may be NULL, reserves that address. */
bool dhcp_host_gives(const xmlNode *entry, const char *address);

/* Returns whom the entry is for: its MAC, or else its host name, or else "". */
const char *dhcp_host_client(const xmlNode *entry);

/* Returns the first IPv4 or IPv6 address in the list, or NULL. That is the one to reserve. */
const char *dhcp_host_first_of_family(GStrv addresses, bool ipv6);
