/* Sets the attributes of proxmox_vm_qemu that hold the guest's addresses, such as `ssh_host`, in
 * the state of the call that the VM was read for. */
#pragma once

#include "terraform/providers/telmate/vm/server-vm.h"

/* Waits for the addresses. A time-out is only a warning, unless a NIC has rules. */
bool address_outputs_wait(const ServerVm *vm, GError **error);

/* Looks once, and keeps the stored addresses if the guest still has them or does not answer. */
bool address_outputs_refresh(const ServerVm *vm, GError **error);

void address_outputs_set_unknown(TfValue *state);
