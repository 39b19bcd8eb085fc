/* What a wait for a VM's address starts from. */
#pragma once

#include "terraform/providers/telmate/vm/server-vm.h"
#include "terraform/wait/vm-wait.h"

/* A wait of that many milliseconds or, for GUESTIP_MODE_GET, one look. */
VmWait *guest_wait_new(const Guest *guest, GuestipMode mode, uint64_t milliseconds, GError **error);
const GuestipResult *guest_wait_run(const Guest *guest, VmWait *wait, GError **error);

/* Adds a condition for an address of that family that is not link-local. */
bool wait_add_family(VmWait *wait, const char *selector, GuestipFamily family, GError **error);

/* Whether any of the NIC blocks has a rule: the user has then asked for more than "an address". */
bool blocks_have_rules(const TfValue *blocks);
bool validate_blocks_rules(TfCall *call, const char *name);
/* Tells that the rules in those blocks are not waited for. */
void warn_of_idle_rules(TfCall *call, const char *name, const char *why);
