/* Planning the network_interface blocks of an update. */
#pragma once

#include "terraform/plugin/call.h"

/* Finds the existing NIC that each planned block stands for, and gives the block that NIC's MAC and
 * other computed values. */
void nics_plan(TfCall *call);
