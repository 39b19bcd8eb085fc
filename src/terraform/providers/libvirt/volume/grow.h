/* Growing a volume in place, also while guests use it. */
#pragma once

#include "hypervisors/libvirt/connect/open.h"
#include "terraform/plugin/call.h"

/* Makes the volume at least `size` bytes long, and lets running guests see that. It never shrinks a
 * volume, and it fails if a domain's disk is an overlay on the volume. */
bool volume_grow(TfCall *call, virStorageVol *volume, int64_t size);
