/* Tells the user at plan time what an apply would do to the disks of a VM. */
#pragma once

#include "terraform/plugin/call.h"

/* Warns if the plan detaches or destroys a disk or takes over a VM, and fails if it asks for a
 * smaller disk. It also keeps the prior value of an attribute with MAPPING_KEEP_IF_EMPTY. */
bool vm_check_plan(TfCall *call);
