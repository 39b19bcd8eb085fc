/* guestip ssh: waits for a VM, and then becomes ssh. */
#pragma once

#include "cli/invocation.h"

/* It returns, with the status to exit with, only if ssh is not run. */
int ssh_command(Invocation *invocation, GuestipCancel *cancel);

/* The part of "[USER@]TARGET" after USER@. A URI may have a user of its own, which is part of the
 * target. */
const char *ssh_skip_user(const char *operand);
