/* The table that `list` prints. */
#pragma once

#include <glib.h>

/* Appends a line of headings, and a row for each GuestipResult in `results`. */
void table_append(GString *out, const GPtrArray *results);
