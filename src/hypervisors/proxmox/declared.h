/* Asking a guest for the addresses that its settings declare, such as ipconfig0's. That works where
 * this host is on the guest's own network, and finds a guest that has no agent. */
#pragma once

#include "hypervisors/proxmox/vm.h"

DeclaredAsker *declared_asker_new(const Endpoint *endpoint);
void declared_asker_free(DeclaredAsker *asker);

/* The look at TOPIC_NEIGHBOUR. It lists no address: the engine adds those that the guest shows. */
void declared_look(Vm *vm, GTask *task);

/* The Backend's entry. */
AskedBy declared_ask(Vm *vm, const Question *question);

/* Before the Vm is detached. */
void declared_forget(Vm *vm);
