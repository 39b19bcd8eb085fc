/* Plugs running VMs back into a network that has been replaced or restarted, which leaves them
 * disconnected. Both functions are for a network that runs. */
#pragma once

#include "hypervisors/libvirt/connect/open.h"
#include "terraform/plugin/call.h"

bool network_needs_reconnecting(TfCall *call, virNetwork *network);

/* A VM that cannot be plugged in again causes only a warning. */
bool network_reconnect(TfCall *call, virNetwork *network);
