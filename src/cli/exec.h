/* Letting another program take over the process. */
#pragma once

#include <glib.h>

/* Writes text to a new file that only this user can read, and returns its path. The file is removed
 * when this process ends, even if it has become another program by then. */
char *exec_write_temporary_file(const char *text, GError **error);

/* Looks argv[0] up in PATH. It returns only if that cannot be run: with the status to exit with,
 * after saying why. */
int exec_program(const char *const *argv);
