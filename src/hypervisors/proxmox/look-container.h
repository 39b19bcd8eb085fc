/* TOPIC_AGENT for a container, whose interfaces its node reads. */
#pragma once

#include "hypervisors/proxmox/vm.h"

void container_look(Vm *vm, GTask *task);

/* From the data of a reply to "interfaces", in the form of any release. */
Observation *container_read_interfaces(json_object *list, GError **error);
