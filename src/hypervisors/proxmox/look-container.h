/* Reads a container's addresses. It needs no agent, since its node can see its interfaces. */
#pragma once

#include "hypervisors/proxmox/vm.h"

/* Looks at TOPIC_AGENT. Proxmox VE has the call for this from 8.1 on. */
void proxmox_container_look(Vm *vm, GTask *task);

/* Reads the data of a reply to the call "interfaces", in the form of any release. */
Observation *proxmox_container_read_interfaces(json_object *list, GError **error);
