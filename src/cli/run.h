/* The commands that ask a hypervisor: wait, get, watch and list. */
#pragma once

#include "cli/invocation.h"

/* A client with the settings of the command line and the environment. */
GuestipClient *run_new_client(const Invocation *invocation, GuestipError **error);

/* Returns the status to exit with. */
int run_command(const Invocation *invocation, GuestipCancel *cancel);
