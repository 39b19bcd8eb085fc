/* Reads the DHCP leases of a libvirt network from the file in which libvirt keeps them, and which
 * anyone may read. This is for a guest under qemu:///session. It joins such a network through its
 * bridge, so its own daemon knows nothing of the network or its leases. */
#pragma once

#include "hypervisors/libvirt/staleness.h"

/* At each grant or renewal, libvirt renames a new file, such as virbr0.status, into this folder. */
#define LEASE_FOLDER "/var/lib/libvirt/dnsmasq"
#define LEASE_SUFFIX ".status"

/* Gives the MAC's unexpired leases as an array of Lease, or NULL if libvirt serves no DHCP on that
 * bridge. */
GArray *libvirt_lease_file_read(const char *bridge, const Mac *mac);
