/* Moving the contents of volumes through libvirt's streams. */
#pragma once

#include "hypervisors/libvirt/connect/open.h"
#include "terraform/plugin/call.h"
#include "util/xml.h"

/* These create the resource's volume with the given contents, or else leave nothing behind. The
 * source is a path on this machine, or a file, http or https URL; `path` names its attribute. The
 * volume counts as half-written until managed_volume_complete(). */
virStorageVol *streams_upload_source(TfCall *call, virStoragePool *pool, const char *source,
                                     const char *path);
virStorageVol *streams_upload_bytes(TfCall *call, virStoragePool *pool, xmlDoc *definition,
                                    GBytes *contents);

/* Lengthens a raw file to `size`, by writing a zero as its last byte. It must be shorter now. */
bool streams_extend(TfCall *call, virStorageVol *volume, int64_t size);

/* The contents of a volume that holds a guest's settings, and so is small. */
GBytes *streams_download(TfCall *call, virStorageVol *volume);

enum {
    MAX_FIRST_BOOT_MIB = 64,
    MAX_FIRST_BOOT_BYTES = MAX_FIRST_BOOT_MIB * 1024 * 1024,
};
