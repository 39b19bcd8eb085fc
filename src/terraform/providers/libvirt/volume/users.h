/* The domains that have a volume as a disk, and growing the volume under them. */
#pragma once

#include "terraform/providers/libvirt/volume/lookup.h"

/* Whether a domain has it as a writable raw disk. On a failure, which is reported, it is false. */
bool volume_is_used_as_raw(TfCall *call, virStorageVol *volume);

/* Makes it at least that many bytes long, and lets a running guest see that. Never shrinks it. */
bool volume_grow(TfCall *call, virStorageVol *volume, int64_t size);
