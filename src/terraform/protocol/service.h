/* Serves a provider that is declared by tables, as plugin/tables.h describes. */
#pragma once

#include "terraform/plugin/call.h"

/* Answers Terraform's calls with the provider's handlers, and returns when Terraform has gone. */
bool service_run(const TfProvider *provider, GError **error);
