/* Reads the image that the `source` of a libvirt_volume names. */
#pragma once

#include "terraform/providers/libvirt/volume/download.h"

/* Passes the image to the sink, piece by piece. `source` is a path on this machine, or a file, http
 * or https URL. */
bool image_source_copy(const char *source, const ByteSink *sink, GCancellable *cancellable,
                       GError **error);
