/* Answers the engine's looks at a VM. Depending on the topic, the answer comes from a libvirt call,
 * from a command passed through to the guest agent, from this host's kernel or over ssh. */
#pragma once

#include "hypervisors/libvirt/vm.h"

/* Implements Backend.look. */
void libvirt_vm_look(Vm *vm, Topic topic, GTask *task);

/* Fails every look that is under way, so that the VM can be freed. */
void libvirt_vm_abandon_looks(Vm *vm);

/* Completes the look that waits for a remote host's neighbour table, if there is one. table is an
 * array of Neighbour, or NULL if it could not be read, in which case libvirt is asked instead. */
void libvirt_vm_handle_remote_table(Vm *vm, const GArray *table);
