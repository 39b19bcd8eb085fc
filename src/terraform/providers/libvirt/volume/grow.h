/* H */
#pragma once

#include "hypervisors/libvirt/connect/open.h"
#include "terraform/plugin/call.h"

bool volume_grow(TfCall *call, virStorageVol *volume, int64_t size);
