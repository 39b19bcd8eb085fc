/* Finds out which domain has the MAC in a DHCP lease or reservation. Both can outlive the
 * domain. */
#pragma once

#include "hypervisors/libvirt/connect/open.h"
#include "terraform/plugin/value.h"

/* Returns the name of the domain that has a NIC with that MAC, or NULL if none has. If the domains
 * cannot be listed, it returns words that say so, and the MAC counts as in use. */
char *mac_owner_find_domain(virNetwork *network, const char *mac);

/* Sets *mac to the MAC that has a lease on the address, if one has. Returns false if libvirt
 * fails. */
bool mac_owner_find_lease(virNetwork *network, const char *address, char **mac);

/* Whether the MAC, which may be NULL, belonged to a domain that no longer exists. */
bool mac_owner_is_gone(virNetwork *network, const char *mac);

/* Returns the MAC of a deleted domain that a new NIC must take over in order to get its configured
 * address, or NULL. dnsmasq withholds an address while another MAC has a lease on it. Also,
 * dmacvicar/libvirt leaves a destroyed domain's reservation behind, and this provider does not
 * delete entries that it has not made. */
char *mac_owner_find_reusable(virNetwork *network, const TfValue *nic, const char *domain_name);
