/* The line with which a plugin tells where it listens: "1|6|unix|/tmp/plugin123|grpc|". */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Gives the path of the plugin's socket, and its protocol, which is 5 or 6. */
char *handshake_parse(const char *line, int *protocol, GError **error);
