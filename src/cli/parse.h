/* The parser of guestip's command line. */
#pragma once

#include "cli/invocation.h"

/* Fills in an invocation that starts zeroed. It connects to nothing. On a usage error it returns
 * false and sets invocation->error. Either way, the caller must clear the invocation. */
bool parse_command_line(Invocation *invocation, int argc, char **argv);
