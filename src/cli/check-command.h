/* `guestip check`, which judges a guest agent's reply that was saved to a file. */
#pragma once

#include "cli/invocation.h"

/* Returns the status to exit with. */
int check_command(const Invocation *invocation);
