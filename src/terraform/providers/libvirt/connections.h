/* The connections to one libvirt host.
 *
 * Before 10.4, libvirt can crash a program that loses a connection while two threads are in calls
 * on it (CVE-2024-4418). So a connection is lent to one thread at a time, which also keeps a slow
 * call from holding up the others. */
#pragma once

#include <stdbool.h>

#include "hypervisors/libvirt/connect/open.h"

typedef struct Connections Connections;

Connections *connections_new(const char *uri);
/* Every connection must have been given back. */
void connections_free(Connections *connections);

/* A connection that has just answered. `held` is one that the caller has taken before, or NULL: it
 * is returned if it still answers, and closed if not. Blocks while the host is frozen. */
virConnect *connections_take(Connections *connections, virConnect *held, GError **error);
void connections_give_back(Connections *connections, virConnect *connection);

/* How long the host has been failing to answer; 0 if it answers. It never blocks. The host is
 * asked about once a second, for as long as this keeps being called. */
GTimeSpan connections_silence(Connections *connections);
