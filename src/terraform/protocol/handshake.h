/* Parses a plugin's handshake. That is the first line of its output, which says where it listens,
 * as in "1|6|unix|/tmp/plugin123|grpc|". */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Gives the path of the plugin's socket, which the caller frees, and sets *protocol to 5 or 6. */
char *handshake_parse(const char *line, int *protocol, GError **error);
