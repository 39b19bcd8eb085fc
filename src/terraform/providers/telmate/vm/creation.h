/* Creates or clones a VM on the server, and makes sure that the VM with the new id is ours. */
#pragma once

#include "terraform/providers/telmate/vm/operation.h"

/* Makes operation->vm, as a clone unless source is NULL, and records its id in the state. */
bool vm_create_or_clone(VmOperation *operation, const ConfigPatch *wanted, ServerVm *source,
                        GError **error);

/* Tells whether an earlier create stored this state without learning if it had made the VM. */
bool vm_state_is_unconfirmed(const TfValue *state);

/* Tells whether the state is unconfirmed, and the VM with its id was made by somebody else. */
bool vm_state_names_foreign_vm(const TfValue *state, const ServerVm *vm);
