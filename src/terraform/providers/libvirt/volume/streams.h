/* Moving the contents of volumes through libvirt's streams. */
#pragma once

#include "terraform/providers/libvirt/volume/own-volume.h"

/* These create the resource's volume with the given contents, or else leave nothing behind. The
 * source is a path on this machine, or a file, http or https URL; `path` names its attribute. The
 * volume counts as half-written until own_volume_complete(). */
virStorageVol *transfer_from_source(TfCall *call, virStoragePool *pool, const char *source,
                                    const char *path);
virStorageVol *transfer_from_bytes(TfCall *call, virStoragePool *pool, xmlDoc *definition,
                                   GBytes *contents);

/* Lengthens a raw file to `size`, by writing a zero as its last byte. It must be shorter now. */
bool transfer_extend(TfCall *call, virStorageVol *volume, int64_t size);

/* The contents of a volume that holds a guest's settings, and so is small. */
GBytes *transfer_to_bytes(TfCall *call, virStorageVol *volume);

enum {
    MAX_SETTINGS_MIB = 64,
    MAX_SETTINGS_BYTES = MAX_SETTINGS_MIB * 1024 * 1024,
};
