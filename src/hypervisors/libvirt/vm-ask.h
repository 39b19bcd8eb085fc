/* Reaches one VM's guest over the network, to check that it holds an address or has a port open. */
#pragma once

#include "hypervisors/libvirt/vm.h"

/* These implement the Backend entries ask, relay and tunnel_command. */
AskedBy libvirt_vm_ask(Vm *vm, const Question *question);
int libvirt_vm_relay(Vm *vm, const Address *address, uint16_t port, bool wants_greeting);
char **libvirt_vm_tunnel_command(Vm *vm, const Address *address, uint16_t port);

/* Passes an answer on to the engine, unless it came from another VM with the same MAC. The VM must
 * have a NIC with the answer's MAC. */
void libvirt_vm_handle_answer(Vm *vm, const ReceivedAnswer *received);
