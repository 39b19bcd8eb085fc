/* The DHCP host entries by which a libvirt network gives a NIC a fixed address and a name.
 *
 * These work on one network_interface block of the call's state. The block's reserved_addresses
 * lists the entries that the provider made; only those are ever removed with it. Each also has a
 * note on the host (see note.h), which outlasts a killed apply and a domain that somebody deleted.
 */
#pragma once

#include "terraform/providers/libvirt/provider-host.h"

/* Reserves the first configured address of each family. */
bool reservations_make(TfCall *call, virConnect *connection, TfValue *nic);

/* The MAC of a domain that no longer exists, and that the NIC needs in order to get its configured
 * address; else NULL. dnsmasq withholds an address while another MAC has a lease on it, and the
 * peer leaves a destroyed domain's entry behind, which is not ours to delete. */
char *reservations_abandoned_mac(virNetwork *network, const TfValue *nic, const char *domain_name);

/* Reserves the discovered IPv4 address, unless the NIC has an entry. A failure only warns. */
void reservations_pin(TfCall *call, virConnect *connection, TfValue *nic);

bool reservations_release(TfCall *call, virConnect *connection, TfValue *nic);

/* Takes the NIC's host name from a <network>, and notices entries that were removed from it. */
void reservations_read(TfValue *nic, const xmlNode *network);

/* For an entry that has gone with its network. */
bool reservations_forget(TfCall *call, virNetwork *network, const char *address);
