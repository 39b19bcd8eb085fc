/* TCP connections that a hypervisor's host makes to its guests on our behalf. Each shows here as a
 * socket, as the Backend's relay() describes. try_port in remote-asker.sh is the other end. */
#pragma once

#include "util/address.h"

#include <stdint.h>

typedef struct RemotePorts RemotePorts;

RemotePorts *libvirt_remote_ports_new(void);
void libvirt_remote_ports_free(RemotePorts *ports);

/* Returns the socket, or -1 if none can be made. */
int libvirt_remote_ports_open(RemotePorts *ports, const Address *address, uint16_t port,
                              bool wants_greeting);

/* The commands for the host's shell that have come up since the last call. */
char *libvirt_remote_ports_take_commands(RemotePorts *ports);

/* Takes what try_port printed: "ID TEXT", or "ID" alone at the end. */
void libvirt_remote_ports_handle_line(RemotePorts *ports, const char *line);

/* Ends every connection, for when the shell has ended. */
void libvirt_remote_ports_clear(RemotePorts *ports);
