/* Reads a guest's power state and NICs, for a look at TOPIC_MACHINE. */
#pragma once

#include "hypervisors/proxmox/vm.h"

void proxmox_machine_look(Vm *vm, GTask *task);
