/* TOPIC_MACHINE: a guest's state and NICs. */
#pragma once

#include "hypervisors/proxmox/vm.h"

void machine_look(Vm *vm, GTask *task);
