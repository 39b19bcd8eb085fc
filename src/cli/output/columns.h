/* Measuring and cutting printable UTF-8 text by the columns that it takes on a terminal. */
#pragma once

#include <glib.h>

/* Returns the width of the text. A Chinese character takes two columns, and a combining accent
 * none. */
size_t columns_count(const char *text);

/* Appends as much of text as fits, ending in "..." if that is not all of it. */
void columns_append_clipped(GString *out, const char *text, size_t width);
