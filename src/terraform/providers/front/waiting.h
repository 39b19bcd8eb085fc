/* Waits for a VM's addresses after the upstream provider has created or changed the VM, and stores
 * them. The states here have the front's additions, and trouble becomes a diagnostic of the
 * request's call. */
#pragma once

#include "terraform/providers/front/front-request.h"

/* Tells whether the VM has a rule list, even an empty one, or a `ready` block. */
bool waiting_is_customised(const FrontRequest *request, const TfValue *state);
/* Refuses a plan whose wait cannot succeed. */
void waiting_check(FrontRequest *request, const TfValue *planned);
/* Waits, and sets guestip's results and the provider's outputs in the state. If the upstream
 * provider's own wait has already run out of time, a VM without rules gets only a few seconds. */
void waiting_run(FrontRequest *request, TfValue *state, bool upstream_timed_out);

/* A refresh shares the steps below with the wait. */

/* Asks the hypervisor about the VM, and sets *finished to a wait that has its result. That stays
 * NULL if there is nothing to ask. This changes nothing in the request, so any thread may call it.
 */
bool waiting_ask_hypervisor(const FrontRequest *request, const TfValue *state,
                            const WaitSettings *settings, GuestipMode mode, VmWait **finished,
                            GError **error);
/* Tells whether nothing can report the guest's addresses, and the VM's settings allow for that. */
bool waiting_lacks_source(const WaitSettings *settings, const VmWait *wait);
/* Sets those of the provider's own outputs that this version of it has. */
void waiting_store_outputs(const FrontRequest *request, TfValue *state,
                           const GuestipResult *result);
/* Sets the results and outputs of a VM that the hypervisor was not asked about. */
void waiting_store_nothing(const FrontRequest *request, TfValue *state);
