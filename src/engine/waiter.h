/* A follower judges one VM for one wait, and decides when a verdict is final. */
#pragma once

#include "engine/engine.h"
#include "engine/vm-reporter.h"

typedef struct VmWaiter VmWaiter;

typedef enum {
    WAITER_FINISHED, /* its final result is sent */
    WAITER_REFUSED,  /* the same, and it was denied or untrusted */
    WAITER_VANISHED, /* the VM no longer exists; nothing is sent yet */
} WaiterEnd;

/* Called once at most, and may free the follower. */
typedef void (*WaiterEndFunc)(void *data, WaiterEnd end);

/* The report must outlive it. */
VmWaiter *waiter_new(Hypervisor *hypervisor, const FoundVm *vm, VmReporter *reporter,
                     WaiterEndFunc ended, void *data);
void waiter_free(VmWaiter *waiter);

/* Sends the final result now: with this status, unless what holds at this moment will do. */
void waiter_cut_short(VmWaiter *waiter, GuestipStatus status);
