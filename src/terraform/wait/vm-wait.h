/* One wait for one VM, from a resource's NIC blocks to its results.
 *
 *     g_autoptr(VmWait) wait = vm_wait_new(GUESTIP_MODE_WAIT);
 *     guestip_request_add_vm(vm_wait_get_request(wait), uri, vm, &problem);
 *     for each NIC block
 *         vm_wait_add_nic(wait, block, selector, by_default, error);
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

/* The mode is GUESTIP_MODE_WAIT for a create or an update, and GUESTIP_MODE_GET for a refresh. */
VmWait *vm_wait_new(GuestipMode mode);
void vm_wait_free(VmWait *wait);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(VmWait, vm_wait_free)

GuestipMode vm_wait_get_mode(const VmWait *wait);

/* Returns the request, on which the caller names the VM and sets options. Add any conditions of
 * your own after the last vm_wait_add_nic(). Their addresses appear in `addresses`, but not in
 * `waited_for_*`. */
GuestipRequest *vm_wait_get_request(VmWait *wait);

/* Turns the rules of a NIC's block into a condition on the NIC that the selector names. Call it for
 * every block, in order, since `waited_for_*` has an entry for each. A block that sets no rule list
 * gets the default rule if by_default is true, and otherwise waits for nothing. block may be
 * NULL. */
bool vm_wait_add_nic(VmWait *wait, const TfValue *block, const char *selector, bool by_default,
                     GError **error);

/* Tells whether any block has become a condition. A request with no condition waits for an address
 * on any NIC, so to wait for nothing, do not call vm_wait_run(). */
bool vm_wait_has_conditions(const VmWait *wait);

/* Blocks until there is a result, of whatever status, which lives as long as the wait. It fails
 * only if the request itself is wrong, or finds more than one VM. */
const GuestipResult *vm_wait_run(VmWait *wait, GuestipClient *client, GCancellable *cancellable,
                                 GError **error);
/* Returns NULL before vm_wait_run(). */
const GuestipResult *vm_wait_get_result(const VmWait *wait);
/* Tells whether the VM was off from the beginning, as opposed to having stopped during the wait. */
bool vm_wait_found_vm_off(const VmWait *wait);

/* Sets all of RESULT_ATTRIBUTES in the state. Unless the VM is ready, the addresses are null or
 * empty. */
void vm_wait_store(const VmWait *wait, TfValue *state);

/* Shows the user the result's warnings. If the VM is not ready, it shows the explanation as an
 * error at path, which may be NULL. With lenient that is only a warning, except after a Ctrl-C.
 * Returns false if it reported an error. */
bool vm_wait_report(const VmWait *wait, TfCall *call, const char *path, bool lenient);
