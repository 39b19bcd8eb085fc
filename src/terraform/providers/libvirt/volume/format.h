/* The format that a volume was made in.
 *
 * libvirt guesses a file's format from its first bytes, and in a raw volume those are the guest's.
 * A guest could write a qcow2 header there that names any file of the host as its backing store. So
 * the provider keeps a note (see note.h) on each raw volume that it makes, reads or attaches. The
 * other formats need none, since a guest cannot reach their headers. */
#pragma once

#include "hypervisors/libvirt/connect/open.h"
#include "terraform/plugin/call.h"
#include "util/xml.h"

/* What to attach the volume as, such as "raw" or "qcow2". The caller frees it. */
char *volume_format(TfCall *call, virStorageVol *volume);

/* For a volume that is known to be raw, whatever libvirt finds in it. Call it again after the
 * volume has grown. */
bool volume_format_record_raw(TfCall *call, virStorageVol *volume);
bool volume_format_forget(TfCall *call, virConnect *connection, const char *key);

/* libvirt calls a raw volume "iso" once it has seen a CD's file system in it. */
bool volume_format_is_raw(const char *format);

/* The size that a guest sees, from the <volume> of a volume in that format. */
int64_t volume_format_size(const xmlNode *description, const char *format);

/* libvirt rounds a size up: that of a file to KiB, that of a logical volume to extents. */
enum {
    FILE_SIZE_UNIT = 1024,
    BLOCK_SIZE_UNIT = 4 * 1024 * 1024,
};

bool volume_size_rounds_to(int64_t asked, int64_t got, int64_t unit);
