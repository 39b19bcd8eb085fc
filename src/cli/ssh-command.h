/* `guestip ssh`, which waits for a VM and then replaces this process with ssh. */
#pragma once

#include "cli/invocation.h"

/* This returns only if ssh is not run, and then gives the status to exit with. */
int ssh_command(Invocation *invocation, GuestipCancel *cancel);

/* Returns the part of "[USER@]TARGET" after "USER@". A URI may have a user of its own, so for
 * "debian@qemu+ssh://admin@kvm/system#web" the result starts at "qemu+ssh". */
const char *ssh_skip_user(const char *operand);
