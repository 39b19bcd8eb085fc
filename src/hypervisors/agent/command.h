/* One command to the agent, and what this folder keeps for each guest. */
#pragma once

#include "hypervisors/agent/agent.h"
#include "hypervisors/agent/backoff.h"
#include "hypervisors/agent/cloud-init.h"

/* Reference-counted, since a call can outlast agent_close(). */
struct Agent {
    const AgentTransport *transport;
    Vm *vm; /* NULL once closed */

    /* What the last list of interfaces came to. At least one is NULL. */
    Observation *interfaces;
    GError *interfaces_error;

    bool lacks_route_command;
    CloudInitState cloud_init;
    Backoff backoff;
};

Agent *agent_ref(Agent *agent);
void agent_unref(void *agent);

/* Takes over value and error, of which one is NULL. */
typedef void (*AgentCallback)(void *value, GError *error, void *data);

/* Gives a json_object, and takes over arguments. A frozen agent is REASON_AGENT_SILENT, so an
 * AGENT_ERROR_DISABLED from here will last. */
void agent_execute(Agent *agent, const char *command, json_object *arguments, AgentCallback done,
                   void *data);

/* The same for the transport's read_file. Gives GBytes. */
void agent_transport_read_file(Agent *agent, const char *path, AgentCallback done, void *data);

/* Whether the agent will never run the command that drew this error. */
bool agent_error_is_lasting(const GError *error);

/* A new object with one member, which it takes over. */
json_object *agent_arguments(const char *key, json_object *value);
