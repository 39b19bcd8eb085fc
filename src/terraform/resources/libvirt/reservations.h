/* The DHCP host entries by which a libvirt network gives a NIC a fixed address and a name.
 *
 * These work on one network_interface block of the call's state. The block's reserved_addresses
 * lists the entries that the provider made; only those are ever removed with it. */
#pragma once

#include "terraform/resources/libvirt/host.h"

/* Reserves the first configured address of each family. */
bool reservations_make(TfCall *call, virConnect *connection, TfValue *nic, bool random_mac);

/* dnsmasq withholds a reserved address while another MAC has a lease on it, as the NIC of a domain
 * that was just replaced does. This is that MAC, if no domain has it any more; else NULL. */
char *reservations_abandoned_mac(virNetwork *network, const TfValue *nic);

/* Reserves the discovered IPv4 address, unless the NIC has an entry. A failure only warns. */
void reservations_pin(TfCall *call, virConnect *connection, TfValue *nic);

bool reservations_release(TfCall *call, virConnect *connection, TfValue *nic);

/* Takes the NIC's host name from a <network>, and notices entries that were removed from it. */
void reservations_read(TfValue *nic, const xmlNode *network);
