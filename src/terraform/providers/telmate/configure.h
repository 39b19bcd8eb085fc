/* Configures the provider from its block and the environment. */
#pragma once

#include "terraform/plugin/call.h"

/* Sets call->provider to a Cluster. */
bool telmate_provider_configure(TfCall *call, GError **error);
