/* Asks a VM's guest agent. A call to an agent that has not started holds one of the node's workers
 * for 3 s, so on a busy node this first checks whether the guest has opened the agent's port. */
#pragma once

#include "hypervisors/proxmox/vm.h"

/* Looks through the agent, or fails with REASON_AGENT_SILENT if its port is known to be closed. */
void proxmox_agent_look(Vm *vm, Topic topic, GTask *task);

/* These record whether an agent answered a call, which decides if ports are checked. */
void proxmox_agent_note_answer(Vm *vm);
void proxmox_agent_note_silence(Vm *vm);

/* Reads the output of QEMU's monitor command "info qtree", and gives false if that does not say. */
bool proxmox_agent_port_is_closed(const char *device_tree);
