/* Follows a VM that is being waited for: answers its looks from the inventory, and tells its
 * listener of changes and reboots. */
#pragma once

#include "hypervisors/vsphere/connection.h"

/* These implement the Backend's entries of the same names. */
Vm *vsphere_vm_attach(Connection *connection, const FoundVm *found, const VmListener *listener);
void vsphere_vm_look(Vm *vm, Topic topic, GTask *task);
void vsphere_vm_detach(Vm *vm);

/* Passes an update on to every attached VM. inventory is NULL if the session has been lost. */
void vsphere_vms_update(Connection *connection, VsphereInventory *inventory);
