/* What the command says about its own use. */
#pragma once

#include "cli/commands.h"

/* Prints the help for a command, or for all of them if it is NULL. */
void help_print(const Command *command);

/* Prints a usage error and where to find help, and returns the status to exit with. */
int help_refuse(const Command *command, const char *message);

/* The same for an error from the library, which is a usage error unless the system caused it. */
int help_refuse_error(const Command *command, const GuestipError *error);
