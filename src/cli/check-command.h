/* The command that judges a saved agent reply. */
#pragma once

#include "cli/invocation.h"

/* Returns the status to exit with. */
int check_command(const Invocation *invocation);
