/* Changes a VM that exists, and restarts it only if Proxmox cannot make a change while it runs. */
#pragma once

#include "terraform/providers/telmate/vm/operation.h"

/* Makes the changes, and then starts or stops the VM as wanted says. wanted is the whole desired
 * configuration, from which a device is made anew if the VM turns out to lack it. */
bool vm_apply_changes(VmOperation *operation, const ConfigPatch *wanted, const ConfigPatch *changes,
                      GError **error);
