/* Has a remote host connect to its guests' TCP ports for us. Each connection appears here as a
 * socket, as Backend.relay describes. This file only makes commands for try_port in remote-asker.sh
 * and parses its output; the caller carries both. */
#pragma once

#include "util/address.h"

#include <stdint.h>

typedef struct RemotePorts RemotePorts;

RemotePorts *libvirt_remote_ports_new(void);
void libvirt_remote_ports_free(RemotePorts *ports);

/* Queues the command for one connection. Returns a socket that the caller closes, or -1. */
int libvirt_remote_ports_open(RemotePorts *ports, const Address *address, uint16_t port,
                              bool wants_greeting);

/* Gives the commands that were queued since the last call, for sending to the host's shell. */
char *libvirt_remote_ports_take_commands(RemotePorts *ports);

/* Handles a line that try_port has printed. It is "ID TEXT", or "ID" alone when the connection has
 * ended. */
void libvirt_remote_ports_handle_line(RemotePorts *ports, const char *line);

/* Ends every connection. Call it when the shell has ended. */
void libvirt_remote_ports_clear(RemotePorts *ports);
