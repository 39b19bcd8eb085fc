/* Reads from the XML of a libvirt network which addresses it hands out, and for how long. */
#pragma once

#include "util/address.h"
#include "util/mac.h"

/* It is reference-counted and never changes, so threads can share it. */
typedef struct NetworkDef NetworkDef;

/* Fails with REASON_BAD_REPLY. */
NetworkDef *libvirt_network_parse(const char *xml, GError **error);
NetworkDef *libvirt_network_ref(NetworkDef *network);
void libvirt_network_unref(NetworkDef *network);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NetworkDef, libvirt_network_unref)

const char *libvirt_network_name(const NetworkDef *network);
bool libvirt_network_has_dhcp(const NetworkDef *network);

/* Whether the network uses NAT, is isolated or is "open", so that only its own host is sure to
 * reach its guests. */
bool libvirt_network_is_private(const NetworkDef *network);

/* Appends the addresses that are reserved for mac to an array of Address. */
void libvirt_network_append_reserved(const NetworkDef *network, const Mac *mac, GArray *addresses);

/* For how many seconds the network leases that address. It is 0 for an endless lease, and if the
 * XML does not tell. */
int64_t libvirt_network_lease_time(const NetworkDef *network, const Address *address);
