/* H */
#pragma once

#include "hypervisors/libvirt/connect/open.h"
#include "terraform/plugin/call.h"
#include "util/xml.h"

xmlDoc *network_describe(TfCall *call, virNetwork *network);
virNetwork *network_find(TfCall *call, const TfValue *state);
