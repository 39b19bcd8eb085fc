/* A domain that is being followed: what is known of it, and its looks under way. */
#pragma once

#include "hypervisors/libvirt/connection.h"

/* Entries of the Backend. */
Vm *libvirt_vm_attach(Connection *connection, const FoundVm *found, const VmListener *listener);
void libvirt_vm_look(Vm *vm, Topic topic, GTask *task);
AskedBy libvirt_vm_ask(Vm *vm, const Question *question);
int libvirt_vm_relay(Vm *vm, const Address *address, uint16_t port, bool wants_greeting);
char **libvirt_vm_tunnel_command(Vm *vm, const Address *address, uint16_t port);
void libvirt_vm_detach(Vm *vm);

/* News, which may be about another VM in all but the first. */
void vm_hear_event(Vm *vm, EventKind kind);
void vm_hear_leases_changed(Vm *vm, const char *bridge);
void vm_hear_neighbour(Vm *vm, const Neighbour *neighbour);
void vm_hear_answer(Vm *vm, const Heard *heard);
void vm_hear_remote_table(Vm *vm, const GArray *table);
