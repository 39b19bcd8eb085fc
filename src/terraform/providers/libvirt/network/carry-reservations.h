/* Carries a network's DHCP reservations over to the network that replaces it. */
#pragma once

#include "hypervisors/libvirt/connect/open.h"
#include "terraform/plugin/call.h"

/* Call this before the old network is removed. */
bool network_save_reservations(TfCall *call, virNetwork *network);

/* Adds the reservations that this project saved under the network's name. One that fits none of the
 * new subnets is dropped, with a warning. */
bool network_restore_reservations(TfCall *call, virNetwork *network);
