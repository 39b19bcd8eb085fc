/* Runs this process as a Terraform plugin. Terraform starts a plugin, reads from its first line of
 * output where it listens, connects with mutual TLS, and makes gRPC calls. The server closes a
 * connection that comes from another user or lacks Terraform's certificate. */
#pragma once

#include "terraform/protocol/dispatch.h"

/* Tells whether the environment shows that Terraform or OpenTofu has started us. */
bool server_is_expected(void);

/* Prints the handshake, and serves until Terraform has gone and the last call has been answered. If
 * a call is still running 30 s after Terraform has gone, the process exits.
 *
 * The server speaks protocol 6 and takes requests of up to 64 MiB. If the callbacks have an
 * upstream provider, it connects to that first, and follows its protocol and its limit. */
bool server_run(const ServerCallbacks *callbacks, GError **error);
