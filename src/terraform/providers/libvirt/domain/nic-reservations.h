/* When the NICs of a libvirt_domain get and lose their DHCP reservations. */
#pragma once

#include "hypervisors/libvirt/connect/open.h"
#include "terraform/plugin/call.h"

/* Whether the reservations of the NIC with that index are to be made anew. It answers the same in
 * a plan and in the update itself. */
bool nic_needs_reserving(TfCall *call, size_t index);

/* Makes the reservations what the state's blocks ask for. */
bool nics_reserve(TfCall *call, virConnect *connection);
/* Reserves the addresses that a wait has just found. */
void nics_reserve_leases(TfCall *call, virConnect *connection);

/* Releases the reservations of those NICs of `resource` that `kept`, which may be NULL, does not
 * have on the same network. */
bool nics_release(TfCall *call, virConnect *connection, const TfValue *resource,
                  const TfValue *kept);
