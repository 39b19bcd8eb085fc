/* Finds the VM or template that a clone is made from. */
#pragma once

#include "terraform/providers/telmate/vm/policy.h"

/* Gives the policy's source with its configuration read, or NULL on failure. */
ServerVm *clone_source_find(ApiContext *context, const VmPolicy *policy, GError **error);
