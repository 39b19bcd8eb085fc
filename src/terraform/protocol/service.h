/* The protocol's methods for a provider that is declared by tables. */
#pragma once

#include "terraform/plugin/call.h"

/* Serves the provider, as server_run() does. */
bool service_run(const TfProvider *provider, GError **error);
