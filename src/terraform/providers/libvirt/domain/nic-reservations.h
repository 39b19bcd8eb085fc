/* Decides when the NICs of a libvirt_domain get and lose their DHCP reservations. The reservations
 * themselves are made in reservations/. */
#pragma once

#include "hypervisors/libvirt/connect/open.h"
#include "terraform/plugin/call.h"

/* Whether the reservations of the NIC with that index must be made anew. It gives the same answer
 * in a plan and in the update. */
bool nic_needs_reserving(TfCall *call, size_t index);

/* Makes the reservations what the state's blocks ask for. */
bool nics_reserve(TfCall *call, virConnect *connection);
/* Reserves the addresses that a wait has just found. */
void nics_reserve_leases(TfCall *call, virConnect *connection);

/* Releases the reservations of the NICs in `resource`. A NIC is skipped if `kept`, which may be
 * NULL, has it on the same network. */
bool nics_release(TfCall *call, virConnect *connection, const TfValue *resource,
                  const TfValue *kept);
