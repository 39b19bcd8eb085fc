/* The conditions that VM resources most often add to a wait. */
#pragma once

#include "terraform/wait/vm-wait.h"

/* Asks for an address of that family, other than a link-local one, on the NIC that the selector
 * names. */
bool conditions_add_family(VmWait *wait, const char *selector, GuestipFamily family,
                           GError **error);
/* Calls vm_wait_add_nic() for a block that stands for the VM's NIC with that index. */
bool conditions_add_nic(VmWait *wait, const TfValue *block, int64_t index, bool by_default,
                        GError **error);
/* Tells whether any block in a list of NIC blocks has a rule. The user has then asked for more than
 * "an address". */
bool conditions_have_rules(const TfValue *blocks);
