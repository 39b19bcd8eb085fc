/* The parts of proxmox_virtual_environment_vm. */
#pragma once

#include "terraform/resources/proxmox/vm/vm.h"

extern const TfAttribute bpg_vm_attributes[];
extern const TfAttribute bpg_disk_attributes[], bpg_efi_attributes[], bpg_tpm_attributes[],
    bpg_cdrom_attributes[], bpg_initialization_attributes[];

extern const Dialect bpg_dialect;

/* These set the attributes that tell the guest's addresses. */
bool bpg_wait(Life *life, GError **error);
bool bpg_look(Life *life, GError **error);
void bpg_addresses_set_unknown(TfValue *state);
