/* Sending one command to the agent. This header is private to the folder, and also defines what the
 * folder keeps for each guest. */
#pragma once

#include "hypervisors/agent/agent.h"
#include "hypervisors/agent/backoff.h"
#include "hypervisors/agent/cloud-init.h"

/* An Agent is reference-counted, since a call can outlast agent_close(). */
struct Agent {
    const AgentTransport *transport;
    Vm *vm; /* NULL once closed */

    /* The last list of interfaces as it was parsed, or why it could not be. One of them is repeated
     * when the transport says that the reply is unchanged. */
    Observation *interfaces;
    GError *interfaces_error;

    bool lacks_route_command;
    CloudInitState cloud_init;
    Backoff backoff;
};

Agent *agent_ref(Agent *agent);
void agent_unref(void *agent);

/* Receives the outcome of a call, and takes over value and error. At least one of them is NULL. */
typedef void (*AgentCallback)(void *value, GError *error, void *data);

/* Sends a command, and takes over arguments. The callback's value is a json_object.
 *
 * While the guest's file systems are frozen, the agent calls most commands disabled. This function
 * reports that as REASON_AGENT_SILENT. So an AGENT_ERROR_DISABLED from here means that the agent's
 * configuration blocks the command. */
void agent_execute(Agent *agent, const char *command, json_object *arguments, AgentCallback done,
                   void *data);

/* Calls the transport's read_file() in the same way. The callback's value is GBytes. */
void agent_transport_read_file(Agent *agent, const char *path, AgentCallback done, void *data);

/* Whether the error means that the agent will never run that command: it is blocked or unknown. */
bool agent_error_is_lasting(const GError *error);

/* Returns a new JSON object with one member, and takes over value. */
json_object *agent_arguments(const char *key, json_object *value);
