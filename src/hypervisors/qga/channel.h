/* The conversation on one agent socket: connecting, synchronising, and one command at a time. */
#pragma once

#include "hypervisors/agent/agent.h"

typedef struct Channel Channel;

/* woke is called when an agent answers after we had given up on it. */
Channel *channel_new(Loop *loop, const char *path, LoopFunc woke, void *data);
void channel_free(Channel *channel);

/* Connects unless connected. A socket whose backlog is full is there, so that counts as success.
 * Fails with REASON_NOT_RUNNING if nothing listens, else REASON_DENIED or REASON_UNREACHABLE. */
bool channel_connect(Channel *channel, GError **error);

/* Lets other clients in, and fails the command under way. */
void channel_disconnect(Channel *channel);

/* As AgentTransport's execute. */
void channel_execute(Channel *channel, const char *command, json_object *arguments, GTask *task);
