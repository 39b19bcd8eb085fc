/* Replacing this process with another program, as `guestip ssh` does with ssh. */
#pragma once

#include <glib.h>

/* Writes text to a new file that only this user can read, and returns its path. The file is removed
 * when this process ends, even if it has become another program by then. */
char *exec_write_temporary_file(const char *text, GError **error);

/* Replaces the process with argv[0], which is looked up in PATH. It returns only if that program
 * cannot be run. It has then printed why, and gives the status to exit with. */
int exec_program(const char *const *argv);
