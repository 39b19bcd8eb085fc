/* The provider block. */
#pragma once

#include "terraform/plugin/call.h"

extern const TfAttribute provider_attributes[];

/* Sets call->provider to a Cluster. */
bool provider_configure(TfCall *call, GError **error);
