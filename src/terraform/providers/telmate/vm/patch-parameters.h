/* Turns changes to a VM's configuration into the parameters of a request. */
#pragma once

#include "terraform/providers/telmate/vm/config-patch.h"

/* Appends a name and a value for each option that the changes alter, such as "cores" and "4", and a
 * "delete" parameter for those that go. options are the VM's present ones, or NULL for a new VM.
 * wanted is as for vm_apply_changes(), and explicit as for patch_merge(). *allocates tells whether
 * the request makes a volume, which takes a task. */
void patch_to_parameters(const ConfigPatch *wanted, const ConfigPatch *changes,
                         const StringMap *options, bool explicit, GPtrArray *parameters,
                         bool *allocates);
