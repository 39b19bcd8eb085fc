/* H */
#pragma once

#include "hypervisors/libvirt/connect/open.h"
#include "terraform/plugin/call.h"
#include "util/xml.h"

bool network_start(TfCall *call, virNetwork *network, const char *path);
bool network_edit(virNetwork *network, virNetworkUpdateCommand command,
                  virNetworkUpdateSection section, int parent, const xmlNode *entry);
