/* Makes and releases DHCP reservations, by which a libvirt network gives a NIC a fixed address and
 * a name.
 *
 * Each function works on one network_interface block of the call's state. The block's
 * `reserved_addresses` lists the reservations that this project made, and only those are
 * released. */
#pragma once

#include "hypervisors/libvirt/connect/open.h"
#include "terraform/plugin/call.h"

/* Reserves the first configured address of each family. An entry that says the same already is used
 * as it is, and outlives the domain if somebody else made it. */
bool reservations_make(TfCall *call, virConnect *connection, TfValue *nic);

/* Reserves the IPv4 address that a wait has found, unless the NIC has a reservation. A failure is
 * only a warning. */
void reservations_make_for_lease(TfCall *call, virConnect *connection, TfValue *nic);
bool reservations_release(TfCall *call, virConnect *connection, TfValue *nic);
