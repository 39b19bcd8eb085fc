/* H */
#pragma once

#include "hypervisors/libvirt/connect/open.h"
#include "terraform/plugin/call.h"

bool network_needs_reconnecting(TfCall *call, virNetwork *network);
bool network_reconnect(TfCall *call, virNetwork *network);
