/* Checks an image's header before a domain gets the image as a disk.
 *
 * A guest can write an image header into a raw volume (see format.h). If it did so before the
 * provider first saw the volume, no record says that the volume is raw, and nothing tells that
 * header from a real one. But a header does harm only through the other files that it names, which
 * QEMU opens for the guest. So those files are limited to the volumes of the host's pools. */
#pragma once

#include "hypervisors/libvirt/connect/open.h"
#include "terraform/plugin/call.h"

/* Fails, with an error about the attribute at `path`, if the volume or an image below it names a
 * file outside the pools, or is known to have been a guest's raw disk. `format` is what
 * volume_format() has returned. The call is that of the domain. */
bool image_check(TfCall *call, virStorageVol *volume, const char *format, const char *path);
