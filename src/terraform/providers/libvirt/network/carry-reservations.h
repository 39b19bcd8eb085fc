/* H */
#pragma once

#include "hypervisors/libvirt/connect/open.h"
#include "terraform/plugin/call.h"

bool network_save_reservations(TfCall *call, virNetwork *network);
bool network_restore_reservations(TfCall *call, virNetwork *network);
