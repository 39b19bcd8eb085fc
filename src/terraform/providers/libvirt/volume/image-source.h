/* H */
#pragma once

#include "terraform/providers/libvirt/volume/download.h"

bool image_source_copy(const char *source, const ByteSink *sink, GCancellable *cancellable,
                       GError **error);
