/* The wait that follows a change to a VM, and the look that follows a refresh. */
#pragma once

#include "terraform/providers/front/front-request.h"

/* Whether the front can reach the hypervisor. If it cannot, the upstream provider keeps its own
 * wait and outputs. */
bool front_request_can_wait(const FrontRequest *request);
/* As the resource's switch_off(), if that is to be done. */
bool upstream_wait_switch_off(const FrontRequest *request, bool is_create, TfValue *prior,
                              TfValue *wanted);
/* Whether the VM has a rule list, even an empty one, or a `ready` block. */
bool waiting_is_customised(const FrontRequest *request, const TfValue *state);

/* Refuses a plan whose wait cannot succeed. */
void waiting_check(FrontRequest *request, const TfValue *planned);
/* These two set the results and outputs in a state that has the additions. If the upstream
 * provider has sat out the time limit already, it is not sat out again. */
void waiting_run(FrontRequest *request, TfValue *state, bool upstream_timed_out);
void waiting_refresh(FrontRequest *request, const TfValue *prior, TfValue *state);
