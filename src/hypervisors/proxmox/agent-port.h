/* A cheap way to tell that a VM's agent has not started, without holding a worker for 3 s. */
#pragma once

#include "hypervisors/proxmox/vm.h"

/* Looks through the agent, unless nothing in the guest has its port open: REASON_AGENT_SILENT. */
void hint_or_ask_agent(Vm *vm, Topic topic, GTask *task);

/* Tells what came of asking an agent. */
void hint_note_answer(Vm *vm);
void hint_note_silence(Vm *vm);

/* From the output of QEMU's "info qtree"; false if it does not say. */
bool hint_says_port_is_closed(const char *device_tree);
