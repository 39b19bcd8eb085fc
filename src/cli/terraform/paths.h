/* Small questions about files and folders, for which a failure is just a "no". */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Returns the sorted names in a folder. The list is empty if the folder cannot be read. */
GStrv path_list(const char *folder);

/* Whether anything is at that path, even a symbolic link that leads nowhere. */
bool path_exists(const char *path);

/* Whether the path is a regular file with exactly that text. */
bool path_holds(const char *path, const char *text);
