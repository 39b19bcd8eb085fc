/* What a network's XML says about the addresses that it hands out. */
#pragma once

#include "util/address.h"
#include "util/mac.h"

/* Counted, and unchanging. */
typedef struct Network Network;

/* Fails with REASON_BAD_REPLY. */
Network *network_parse(const char *xml, GError **error);
Network *network_ref(Network *network);
void network_unref(Network *network);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Network, network_unref)

const char *network_name(const Network *network);
bool network_has_dhcp(const Network *network);

/* Whether it is behind NAT, isolated or "open", so that only its host is sure to reach it. */
bool network_is_private(const Network *network);

/* Appends the addresses that are reserved for mac to an array of Address. */
void network_append_reserved(const Network *network, const Mac *mac, GArray *addresses);

/* For how many seconds it grants that address; 0 if for ever, or if that cannot be told. */
int64_t network_lease_time(const Network *network, const Address *address);
