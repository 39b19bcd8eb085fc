/* Creates, reads, updates and deletes the VM of a proxmox_vm_qemu. No function here waits for an
 * address. */
#pragma once

#include "terraform/providers/telmate/vm/operation.h"

/* Each of these writes the VM's settings to the call's state, and leaves operation->vm current. */
bool vm_create(VmOperation *operation, GError **error);
bool vm_update(VmOperation *operation, GError **error);

/* Reads the VM into the state. If it is gone, this calls tf_gone() and leaves operation->vm NULL.
 */
bool vm_refresh(VmOperation *operation, GError **error);

/* These are the resource's handlers of the same names. */
bool vm_delete(TfCall *call, GError **error);
bool vm_roll_back(TfCall *call, GError **error);
