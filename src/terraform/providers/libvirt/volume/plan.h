/* H */
#pragma once

#include "terraform/plugin/call.h"

bool volume_would_shrink(const TfCall *call);
bool volume_plan(TfCall *call, GError **error);
