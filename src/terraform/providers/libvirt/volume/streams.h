/* Uploads and downloads the contents of volumes through libvirt's streams. */
#pragma once

#include "hypervisors/libvirt/connect/open.h"
#include "terraform/plugin/call.h"
#include "util/xml.h"

/* Creates the resource's volume from an image (see image-source.h), or else leaves nothing behind.
 * `path` is the attribute that gives the source. The volume counts as half-written until
 * managed_volume_complete() is called. */
virStorageVol *streams_upload_source(TfCall *call, virStoragePool *pool, const char *source,
                                     const char *path);

/* The same, with the given definition and contents. */
virStorageVol *streams_upload_bytes(TfCall *call, virStoragePool *pool, xmlDoc *definition,
                                    GBytes *contents);

/* Lengthens a raw file to `size`, by writing a zero as its last byte. The file must be shorter than
 * that now. */
bool streams_extend(TfCall *call, virStorageVol *volume, int64_t size);

/* Returns the first `length` bytes of the volume, or fewer if it is shorter. Not every kind of pool
 * can be read, so this returns NULL without reporting a failure. */
GBytes *streams_read_start(virStorageVol *volume, uint64_t length);

/* Returns the contents of a first-boot volume, and refuses a volume above the limit below. */
GBytes *streams_download(TfCall *call, virStorageVol *volume);

enum {
    MAX_FIRST_BOOT_MIB = 64,
    MAX_FIRST_BOOT_BYTES = MAX_FIRST_BOOT_MIB * 1024 * 1024,
};
