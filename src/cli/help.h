/* The help texts, and the messages for a wrong command line. */
#pragma once

#include "cli/commands.h"

/* Prints the help for one command, or the general help if command is NULL. */
void help_print(const Command *command);

/* Prints a usage error and where to find help, and returns the status to exit with. */
int help_refuse(const Command *command, const char *message);

/* Prints an error from the library, and returns the status to exit with. A wrong argument is
 * shown as a usage error, and a refusal by the system as a failure. */
int help_refuse_error(const Command *command, const GuestipError *error);
