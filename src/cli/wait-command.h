/* The commands that ask a hypervisor: wait, get, watch, list, ssh and connect. */
#pragma once

#include "cli/invocation.h"

/* A client with the settings of the command line and the environment. */
GuestipClient *invocation_new_client(const Invocation *invocation, GuestipError **error);

/* Returns the status to exit with. */
int wait_command(const Invocation *invocation, GuestipCancel *cancel);

/* The same for a target that must be one VM. If that is ready, it returns EXIT_READY and sets
 * *ready, which the caller frees. The hypervisor's connection is closed by then. */
int wait_for_one_vm(const Invocation *invocation, GuestipCancel *cancel, GuestipResult **ready);
