/* guestip connect: waits for a VM, and then joins standard input and output to one of its ports. */
#pragma once

#include "cli/invocation.h"

/* Returns the status to exit with. */
int connect_command(const Invocation *invocation, GuestipCancel *cancel);
