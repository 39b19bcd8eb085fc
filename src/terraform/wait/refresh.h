/* Decides whether a refresh changes the addresses in Terraform's state.
 *
 * Other resources depend on a stored address, so each change to it shows in a plan. An address
 * therefore stays until it is certainly gone, even if the guest now has a better one as well. */
#pragma once

#include "terraform/wait/vm-wait.h"

typedef enum {
    VM_REFRESH_HOLDS,   /* The guest still has every stored address, and they stay. */
    VM_REFRESH_SILENT,  /* The VM is off, silent or out of reach, so the state is as it was. */
    VM_REFRESH_RENEWED, /* Other addresses meet the rules, and have been stored. */
    VM_REFRESH_LOST,    /* The VM or its addresses are gone, and the results have been cleared. */
} VmRefresh;

/* The rule for guestip's own results, such as `address`. Call it after one look with vm_wait_run(),
 * and then pass the result to warn_of_shared_address(). */
VmRefresh vm_wait_refresh(const VmWait *wait, TfValue *state);

/* The rule for the `addresses` of one NIC's block, as in libvirt_domain. Tells whether that list
 * may stay, given the NULL-terminated addresses that a look has found on the NIC. */
bool refresh_keeps_nic_addresses(const TfValue *nic, const char *const *found);
