/* The topics that a VM's guest agent answers, through Proxmox's agent calls. */
#pragma once

#include "hypervisors/proxmox/vm.h"

void proxmox_agent_look(Vm *vm, Topic topic, GTask *task);
