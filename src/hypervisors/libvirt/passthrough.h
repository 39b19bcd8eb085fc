/* Agent commands for which libvirt has no call of its own: routes, and reading files. libvirt marks
 * a domain that gets one as tainted, so addresses never go this way. */
#pragma once

#include "hypervisors/libvirt/connection.h"

#include <json.h>

typedef struct Passthrough Passthrough;

/* Does AgentTransport.execute. *under_way is the call until it ends, and then NULL. */
void passthrough_start(Connection *connection, const char *uuid, const char *command,
                       json_object *arguments, GTask *task, Passthrough **under_way);

/* Fails its task now. */
void passthrough_abandon(Passthrough *call);
