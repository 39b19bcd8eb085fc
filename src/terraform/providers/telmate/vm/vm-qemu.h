/* The parts of proxmox_vm_qemu. */
#pragma once

#include "terraform/providers/telmate/vm/operation.h"

/* Generates the table, once. */
const TfAttribute *telmate_vm_attributes(void);
extern const TfAttribute telmate_cpu_attributes[], telmate_startup_attributes[],
    telmate_usb_attributes[];

/* The types of the `disk` and `disks` blocks, and of the refused ones that have named slots. */
const TfType *telmate_disk_type(void);
const TfType *telmate_disks_type(void);
const TfType *telmate_pcis_type(void);
const TfType *telmate_usbs_type(void);
extern const TfAttribute telmate_hostpci_attributes[], telmate_pci_attributes[],
    telmate_rng_attributes[];
/* A block of count optional blocks, each named prefix and its number. It is never freed. */
const TfType *telmate_slots_type(const char *prefix, int count, const TfAttribute *rows,
                                 const char *doc);

/* What any disk has, and what a volume has besides. */
extern const TfAttribute telmate_disk_options[], telmate_volume_attributes[];

extern const Dialect telmate_dialect;

/* Only then does Proxmox heed bootdisk. */
bool telmate_boot_is_old_form(const TfValue *value);

void telmate_describe_drives(const Mapping *mapping, const TfValue *value);
void telmate_read_drives(const Mapping *mapping, TfValue *state);
bool telmate_validate_drives(TfCall *call);

/* These set the attributes that tell the guest's addresses. */
bool telmate_wait(Life *life, GError **error);
bool telmate_look(Life *life, GError **error);
void telmate_addresses_set_unknown(TfValue *state);
