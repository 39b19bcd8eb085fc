/* What a network's XML says about the addresses that it hands out. */
#pragma once

#include "util/address.h"
#include "util/mac.h"

/* Counted, and unchanging. */
typedef struct NetworkDef NetworkDef;

/* Fails with REASON_BAD_REPLY. */
NetworkDef *libvirt_network_parse(const char *xml, GError **error);
NetworkDef *libvirt_network_ref(NetworkDef *network);
void libvirt_network_unref(NetworkDef *network);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NetworkDef, libvirt_network_unref)

const char *libvirt_network_name(const NetworkDef *network);
bool libvirt_network_has_dhcp(const NetworkDef *network);

/* Whether it is behind NAT, isolated or "open", so that only its host is sure to reach it. */
bool libvirt_network_is_private(const NetworkDef *network);

/* Appends the addresses that are reserved for mac to an array of Address. */
void libvirt_network_append_reserved(const NetworkDef *network, const Mac *mac, GArray *addresses);

/* For how many seconds it grants that address; 0 if for ever, or if that cannot be told. */
int64_t libvirt_network_lease_time(const NetworkDef *network, const Address *address);
