/* The connection to one guest agent's socket. It connects, synchronises with the agent (see
 * framing.h), and sends one command at a time. */
#pragma once

#include "hypervisors/agent/agent.h"

typedef struct QgaChannel QgaChannel;

/* agent_returned is called when an agent answers after its command has timed out. That is how the
 * start of an agent is noticed at once. */
QgaChannel *qga_channel_new(Loop *loop, const char *path, LoopFunc agent_returned, void *data);
void qga_channel_free(QgaChannel *channel);

/* Connects, unless the channel is connected already. A socket whose backlog is full does exist, so
 * that counts as success. Fails with REASON_NOT_RUNNING if nothing listens, and otherwise with
 * REASON_DENIED or REASON_UNREACHABLE. */
bool qga_channel_connect(QgaChannel *channel, GError **error);

/* Closes the socket, so that other clients can use it, and fails the command that is under way. */
void qga_channel_disconnect(QgaChannel *channel);

/* Implements AgentTransport.execute(). */
void qga_channel_execute(QgaChannel *channel, const char *command, json_object *arguments,
                         GTask *task);
