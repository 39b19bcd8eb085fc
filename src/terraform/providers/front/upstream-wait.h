/* Keeps the upstream provider from waiting for an address itself. Its wait would come before
 * guestip's, and may last long after the user's rules are met. */
#pragma once

#include "terraform/providers/front/front-request.h"

/* Calls the resource's switch_off(), unless the wait is to be left to the upstream provider. If it
 * returns true, the caller passes the state that comes back to the resource's switch_back(). */
bool upstream_wait_switch_off(const FrontRequest *request, bool is_create, TfValue *prior,
                              TfValue *wanted);
/* Removes from a reply's diagnostics the warning that the provider's own wait has failed, and tells
 * whether it was there. */
bool upstream_wait_drop_warning(FrontRequest *request, Pb__Diagnostic ***diagnostics,
                                size_t *count);
/* Has the upstream provider read a VM, with its own wait switched off. `stored` is the state to
 * start from, and the rest of the request is in `message`. This sets *state to the state that comes
 * back, or to NULL if the VM is gone. Neither state has the front's additions. */
Pb__StateReply *upstream_wait_read_vm(FrontRequest *request, Pb__ReadRequest *message,
                                      const TfValue *stored, TfValue **state, GError **error);
