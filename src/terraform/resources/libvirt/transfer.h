/* Moving the contents of volumes through libvirt's streams. */
#pragma once

#include "terraform/resources/libvirt/storage.h"

/* These create the resource's volume with the given contents, or else leave nothing behind. The
 * source is a path on this machine, or a file, http or https URL; `path` names its attribute. */
virStorageVol *transfer_from_source(TfCall *call, virStoragePool *pool, const char *source,
                                    const char *path);
virStorageVol *transfer_from_bytes(TfCall *call, virStoragePool *pool, GBytes *contents);

/* The contents of a volume that holds a guest's settings, and so is small. */
GBytes *transfer_to_bytes(TfCall *call, virStorageVol *volume);

enum {
    MAX_SETTINGS_MIB = 64,
    MAX_SETTINGS_BYTES = MAX_SETTINGS_MIB * 1024 * 1024,
};
