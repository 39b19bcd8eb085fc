/* Tells the format in which a volume must be attached, and the size that a guest sees.
 *
 * libvirt guesses a file's format from its first bytes, and in a raw volume the guest writes those.
 * A guest could write a qcow2 header there that names any file of the host as its backing store. So
 * the provider keeps a host record (see host-record.h) of each raw volume that it creates, reads or
 * attaches. Other formats need none, since a guest cannot reach their headers. */
#pragma once

#include "hypervisors/libvirt/connect/open.h"
#include "terraform/plugin/call.h"
#include "util/xml.h"

/* Returns the format, such as "raw" or "qcow2", which the caller frees. A volume that libvirt finds
 * to be raw is recorded as such. */
char *volume_format(TfCall *call, virStorageVol *volume);

/* Records that a volume is raw, whatever libvirt finds in it. Call it again after the volume has
 * grown. */
bool volume_format_record_raw(TfCall *call, virStorageVol *volume);
bool volume_format_forget(TfCall *call, virConnect *connection, const char *key);

/* This is also true for "iso", which is what libvirt calls a raw volume with a CD's file system. */
bool volume_format_is_raw(const char *format);

/* Returns the size that a guest sees if the <volume> is attached in that format. */
int64_t volume_format_size(const xmlNode *description, const char *format);

/* libvirt rounds the size of a file up to whole KiB, and that of a logical volume up to whole
 * extents. */
enum {
    FILE_SIZE_UNIT = 1024,
    BLOCK_SIZE_UNIT = 4 * 1024 * 1024,
};

/* Whether libvirt may make a volume of `got` bytes when it is asked for `asked` bytes. `unit` is
 * one of the two above. */
bool volume_size_rounds_to(int64_t asked, int64_t got, int64_t unit);
