/* Agent commands for which libvirt has no call of its own: routes, reading files, and interfaces
 * with their aliases, which libvirt's call folds into their parents. libvirt marks a domain that
 * gets such a command as tainted, so a wait that needs none of these avoids them. */
#pragma once

#include "hypervisors/libvirt/connection.h"

#include <json.h>

typedef struct Passthrough Passthrough;

/* Does AgentTransport.execute. *under_way is the call until it ends, and then NULL. */
void libvirt_passthrough_start(Connection *connection, const char *uuid, const char *command,
                               json_object *arguments, GTask *task, Passthrough **under_way);

/* Fails its task now. */
void libvirt_passthrough_abandon(Passthrough *call);
