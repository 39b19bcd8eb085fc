/* Reading one file of the guest. */
#pragma once

#include "hypervisors/agent/command.h"

/* Gives the file as text, or NULL and no error if there is none. path must outlast the call. Where
 * the agent's file commands are blocked it runs cat, and where that is blocked too it fails with
 * REASON_UNSUPPORTED. */
void agent_read_file(Agent *agent, const char *path, AgentCallback done, void *data);
