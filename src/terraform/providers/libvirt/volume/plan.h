/* Plans a libvirt_volume. Replacing a volume erases it, so only an edit of the configuration may
 * cause that, and never something that the host reports. */
#pragma once

#include "terraform/plugin/call.h"

/* Whether an edit has lowered `size`. It gives the same answer in a plan and in the update. */
bool volume_would_shrink(const TfCall *call);
bool volume_plan(TfCall *call, GError **error);
