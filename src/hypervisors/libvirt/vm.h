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
void libvirt_vm_handle_event(Vm *vm, LibvirtEventKind kind);
void libvirt_vm_handle_lease_change(Vm *vm, const char *bridge);
void libvirt_vm_handle_neighbour(Vm *vm, const Neighbour *neighbour);
void libvirt_vm_handle_answer(Vm *vm, const ReceivedAnswer *received);
void libvirt_vm_handle_remote_table(Vm *vm, const GArray *table);
