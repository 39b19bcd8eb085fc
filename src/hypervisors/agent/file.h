/* Reading one file in the guest through its agent. */
#pragma once

#include "hypervisors/agent/command.h"

/* Reads the file, and passes its text to the callback. If there is no such file, both the value and
 * the error are NULL. path must outlast the call.
 *
 * If the agent's guest-file-* commands are blocked, this runs `cat` with guest-exec. If that is
 * blocked too, as it is by default on RHEL, this fails with REASON_UNSUPPORTED. A file over
 * MAX_REPLY_MIB is REASON_BAD_REPLY. The output of `cat` must fit in one reply as base64, so its
 * limit is three quarters of that. */
void agent_read_file(Agent *agent, const char *path, AgentCallback done, void *data);
