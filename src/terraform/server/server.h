/* A provider as Terraform's child process. */
#pragma once

#include "terraform/plugin/schema.h"

/* Whether the environment shows that Terraform or OpenTofu has started us. */
bool server_is_expected(void);

/* Prints the handshake, and serves until Terraform has gone and the last handler has returned. */
bool server_run(const TfProvider *provider, GError **error);
