/* The attributes of proxmox_vm_qemu. */
#pragma once

#include "terraform/plugin/tables.h"

/* Completes the table with its generated blocks, and gives it. Call this only once. */
const TfAttribute *telmate_vm_attributes(void);

/* The attributes of the `cpu` block. */
extern const TfAttribute telmate_cpu_attributes[];
