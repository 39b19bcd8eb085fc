/* Passes a command straight through libvirt to a guest agent.
 *
 * libvirt has no calls for a guest's routes or files, and its call for interfaces reports an alias
 * such as eth0:1 as eth0. It marks a domain that gets a passed-through command as tainted
 * ("custom-ga-command") until its next start, so a wait that needs none of these sends none. */
#pragma once

#include "hypervisors/libvirt/connection.h"

#include <json.h>

typedef struct Passthrough Passthrough;

/* Implements AgentTransport.execute. *under_way points to the call until it ends, and is then set
 * to NULL. */
void libvirt_passthrough_start(Connection *connection, const char *uuid, const char *command,
                               json_object *arguments, GTask *task, Passthrough **under_way);

/* Fails the call's task at once. The worker goes on, but its result is thrown away. */
void libvirt_passthrough_abandon(Passthrough *call);
