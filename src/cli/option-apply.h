/* What each option does to the invocation, and the checks of its value. */
#pragma once

#include "cli/invocation.h"
#include "cli/options.h"

/* Stores one option in an invocation whose command is known. value is NULL if the option takes
 * none. Returns false and sets invocation->error if the command does not take the option, or if the
 * value is wrong. */
bool option_apply(const Option *option, const char *value, Invocation *invocation);
