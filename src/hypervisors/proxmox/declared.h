/* Asks a guest over the network for the static addresses that its configuration declares, such as
 * that of ipconfig0. This finds a guest that has no agent, if this host is on the guest's network.
 *
 * The question is an empty UDP datagram. If a firewall drops that, the answer has to wait for the
 * kernel's own ARP, which can take 50 s if this host has just talked to the guest. */
#pragma once

#include "hypervisors/proxmox/vm.h"

ProxmoxDeclaredAsker *proxmox_declared_asker_new(const Endpoint *endpoint);
void proxmox_declared_asker_free(ProxmoxDeclaredAsker *asker);

/* Looks at TOPIC_NEIGHBOUR. The observation is empty, because the engine adds each declared address
 * when the guest answers for it. Fails with REASON_NO_SOURCE if none of them can be asked for. */
void proxmox_declared_look(Vm *vm, GTask *task);

/* Implements the ask entry of the Backend. */
AskedBy proxmox_declared_ask(Vm *vm, const Question *question);

/* Stops passing answers to the VM. Call it before the VM is detached. */
void proxmox_declared_forget(Vm *vm);
