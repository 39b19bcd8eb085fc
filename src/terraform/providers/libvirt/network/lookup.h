/* Finding the network of a libvirt_network, and reading its XML. */
#pragma once

#include "hypervisors/libvirt/connect/open.h"
#include "terraform/plugin/call.h"
#include "util/xml.h"

/* Returns the live definition if the network runs, and otherwise the stored one. */
xmlDoc *network_describe(TfCall *call, virNetwork *network);

/* Returns the network whose UUID is the `id` in `state`, or NULL without a failure if it is
 * gone. */
virNetwork *network_find(TfCall *call, const TfValue *state);
