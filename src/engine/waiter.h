/* Waiting for one VM on behalf of one wait.
 *
 * A waiter subscribes to the VM's observer, has the core judge what was seen by the request's
 * rules, and decides when that verdict is final. waiter-private.h shows the steps. */
#pragma once

#include "engine/engine.h"
#include "engine/vm-reporter.h"

typedef struct VmWaiter VmWaiter;

typedef enum {
    WAITER_FINISHED, /* the final result has been sent */
    WAITER_REFUSED,  /* likewise, and its reason is "denied" or "untrusted" */
    WAITER_VANISHED, /* the VM no longer exists; no result has been sent */
} WaiterEnd;

/* It is called at most once, and may free the waiter. */
typedef void (*WaiterEndFunc)(void *data, WaiterEnd end);

/* Starts to wait. The reporter must outlive the waiter. */
VmWaiter *waiter_new(Hypervisor *hypervisor, const FoundVm *vm, VmReporter *reporter,
                     WaiterEndFunc ended, void *data);
void waiter_free(VmWaiter *waiter);

/* Sends the final result now, because the wait has timed out or been cancelled. It has this status,
 * unless the VM is ready or has failed at this moment. The WaiterEndFunc is not called. */
void waiter_cut_short(VmWaiter *waiter, GuestipStatus status);
