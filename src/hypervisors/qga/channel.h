/* The conversation on one agent socket: connecting, synchronising, and one command at a time. */
#pragma once

#include "hypervisors/agent/agent.h"

typedef struct QgaChannel QgaChannel;

/* agent_returned is called when an agent answers after we had given up on it. */
QgaChannel *qga_channel_new(Loop *loop, const char *path, LoopFunc agent_returned, void *data);
void qga_channel_free(QgaChannel *channel);

/* Connects unless connected. A socket whose backlog is full is there, so that counts as success.
 * Fails with REASON_NOT_RUNNING if nothing listens, else REASON_DENIED or REASON_UNREACHABLE. */
bool qga_channel_connect(QgaChannel *channel, GError **error);

/* Lets other clients in, and fails the command under way. */
void qga_channel_disconnect(QgaChannel *channel);

/* As AgentTransport's execute. */
void qga_channel_execute(QgaChannel *channel, const char *command, json_object *arguments,
                         GTask *task);
