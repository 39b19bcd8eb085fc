/* H */
#pragma once

#include "terraform/plugin/call.h"

bool network_plan(TfCall *call, GError **error);
