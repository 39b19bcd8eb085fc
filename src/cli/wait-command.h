/* Runs one wait for the targets of the command line, and prints its progress and its results.
 * This is all of `wait`, `get`, `watch` and `list`, and the first step of `ssh` and `connect`. */
#pragma once

#include "cli/invocation.h"

/* Runs `wait`, `get`, `watch` or `list`, and returns the status to exit with. */
int wait_command(const Invocation *invocation, GuestipCancel *cancel);

/* Waits for a target that must be exactly one VM. If that becomes ready, this returns EXIT_READY
 * and sets *ready, which the caller frees. Otherwise it returns the status to exit with. The
 * connection to the hypervisor is closed by the time that it returns. */
int wait_for_one_vm(const Invocation *invocation, GuestipCancel *cancel, GuestipResult **ready);
