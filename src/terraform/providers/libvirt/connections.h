/* A pool of connections to one libvirt host.
 *
 * Before version 10.4, libvirt can crash a program that loses a connection while two threads are in
 * calls on it (CVE-2024-4418). So each connection is lent to one thread at a time, which also keeps
 * a slow call from holding up the others. */
#pragma once

#include <stdbool.h>

#include "hypervisors/libvirt/connect/open.h"

typedef struct Connections Connections;

Connections *connections_new(const char *uri);
/* Every connection must have been given back. */
void connections_free(Connections *connections);

/* Returns a connection that has just answered. `held` is a connection that the caller took earlier,
 * or NULL. It is returned again if it still answers, and is closed otherwise. This call blocks for
 * as long as the host is frozen. */
virConnect *connections_take(Connections *connections, virConnect *held, GError **error);
void connections_give_back(Connections *connections, virConnect *connection);

/* Returns how long the host has failed to answer, or 0 if it answers. This never blocks: while it
 * keeps being called, a thread asks the host about once a second. */
GTimeSpan connections_silence(Connections *connections);
