/* The leases of a libvirt network, from the file in which its dnsmasq's helper keeps them. Anyone
 * may read it. A guest under qemu:///session joins such a network by its bridge, and its own daemon
 * knows nothing of the network. */
#pragma once

#include "hypervisors/libvirt/staleness.h"

/* The helper renames a new BRIDGE.status into the folder at each grant and renewal. */
#define LEASE_FOLDER "/var/lib/libvirt/dnsmasq"
#define LEASE_SUFFIX ".status"

/* The MAC's leases, as an array of Lease; NULL if libvirt serves no DHCP on that bridge. */
GArray *libvirt_lease_file_read(const char *bridge, const Mac *mac);
