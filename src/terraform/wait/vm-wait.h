/* One wait for one VM, from a resource's NIC blocks to its results.
 *
 *     g_autoptr(VmWait) wait = vm_wait_new(GUESTIP_MODE_WAIT);
 *     guestip_request_add_vm(vm_wait_get_request(wait), uri, vm, &problem);
 *     for each NIC block
 *         vm_wait_add_nic(wait, block, selector, wants_an_address, error);
 *     ready_apply(tf_get(call->state, "ready"), wait, error);
 *     vm_wait_run(wait, client, call->cancellable, error);
 *     vm_wait_store(wait, call->state);
 *     return vm_wait_report(wait, call, NULL, false);
 */
#pragma once

#include "terraform/wait/attributes.h"
#include "terraform/wait/library-client.h"

enum {
    VM_WAIT_DEFAULT_MS = GUESTIP_DEFAULT_WAIT_MINUTES * 60 * 1000
};

typedef struct VmWait VmWait;

/* GUESTIP_MODE_WAIT for a create or update; GUESTIP_MODE_GET for a refresh. */
VmWait *vm_wait_new(GuestipMode mode);
void vm_wait_free(VmWait *wait);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(VmWait, vm_wait_free)

GuestipMode vm_wait_get_mode(const VmWait *wait);

/* For the VM and the options, such as guestip_request_set_second_best(). Conditions of your own
 * go after the last vm_wait_add_nic(); they count in `addresses`, but not in `waited_for_*`. */
GuestipRequest *vm_wait_get_request(VmWait *wait);

/* Call it for every NIC block, in order, since `waited_for_*` has an entry for each. The block's
 * rules become a condition on the NIC that selector names. A block that sets no rule list gets the
 * default rule if by_default, and else waits for nothing. block may be NULL. */
bool vm_wait_add_nic(VmWait *wait, const TfValue *block, const char *selector, bool by_default,
                     GError **error);

/* Whether any block has become a condition. A request with none has the default condition, so to
 * wait for nothing, leave out vm_wait_run(). */
bool vm_wait_has_conditions(const VmWait *wait);

/* Blocks until there is a result, of whatever status; it lives as long as the wait. NULL if the
 * request itself is wrong, or does not name exactly one VM. */
const GuestipResult *vm_wait_run(VmWait *wait, GuestipClient *client, GCancellable *cancellable,
                                 GError **error);
/* NULL before vm_wait_run(). */
const GuestipResult *vm_wait_get_result(const VmWait *wait);
/* Whether the VM was off from the beginning, as opposed to having stopped during the wait. */
bool vm_wait_found_vm_off(const VmWait *wait);

/* Sets all of RESULT_ATTRIBUTES. Unless the VM is ready, the addresses are null or empty. */
void vm_wait_store(const VmWait *wait, TfValue *state);

/* Passes on the result's warnings and, unless the VM is ready, its explanation as an error at
 * path, which may be NULL. If lenient, that is only a warning, except after a Ctrl-C. Returns false
 * if it reported an error. */
bool vm_wait_report(const VmWait *wait, TfCall *call, const char *path, bool lenient);
