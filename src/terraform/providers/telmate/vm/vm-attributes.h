/* Converts between all the attributes of a proxmox_vm_qemu and the options of its VM. */
#pragma once

#include "terraform/providers/telmate/vm/mapping.h"

/* Gives the settings that a configuration, a plan or a state stands for. A value that Proxmox's
 * syntax cannot carry adds an error to the call. */
ConfigPatch *vm_attributes_to_patch(TfCall *call, const TfValue *value);

/* Sets the attributes in the call's state from the VM's options. */
void vm_attributes_read(TfCall *call, const StringMap *options);

/* Tells whether `boot` has the old form, such as "cdn". Only then does Proxmox heed `bootdisk`. */
bool vm_boot_is_old_form(const TfValue *value);
