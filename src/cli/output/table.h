/* The table that `list` prints. */
#pragma once

#include <glib.h>

/* Appends a heading, and a row for each GuestipResult. */
void table_append(GString *out, const GPtrArray *results);
