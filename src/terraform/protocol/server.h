/* A provider as Terraform's child process. */
#pragma once

#include "terraform/protocol/dispatch.h"

/* Whether the environment shows that Terraform or OpenTofu has started us. */
bool server_is_expected(void);

/* Prints the handshake, and serves until Terraform has gone and the last call has been answered.
 * If the callbacks has an upstream provider, this connects to it, and speaks its protocol. */
bool server_run(const ServerCallbacks *callbacks, GError **error);
