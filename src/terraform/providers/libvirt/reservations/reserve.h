/* H */
#pragma once

#include "hypervisors/libvirt/connect/open.h"
#include "terraform/plugin/call.h"

bool reservations_make(TfCall *call, virConnect *connection, TfValue *nic);
void reservations_make_for_lease(TfCall *call, virConnect *connection, TfValue *nic);
bool reservations_release(TfCall *call, virConnect *connection, TfValue *nic);
