/* Starting a libvirt network, and editing its entries without restarting it. */
#pragma once

#include "hypervisors/libvirt/connect/open.h"
#include "terraform/plugin/call.h"
#include "util/xml.h"

/* Does nothing if the network runs already. `path` is the attribute to name in the error if the
 * network's addresses are in use on the host. */
bool network_start(TfCall *call, virNetwork *network, const char *path);

/* Adds or deletes an entry, in the stored definition and, if the network runs, in the live one.
 * `parent` is the index of an <ip>, or -1. A failure is left for the caller to report. */
bool network_edit(virNetwork *network, virNetworkUpdateCommand command,
                  virNetworkUpdateSection section, int parent, const xmlNode *entry);
