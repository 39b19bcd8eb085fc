/* Planning the network_interface blocks of an update. */
#pragma once

#include "terraform/plugin/call.h"

/* Gives each planned block the MAC and the other computed values of the NIC that it stands for. */
void nics_plan(TfCall *call);
