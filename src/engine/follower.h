/* A follower judges one VM for one wait, and decides when a verdict is final. */
#pragma once

#include "engine/engine.h"
#include "engine/reporter.h"

typedef struct Follower Follower;

typedef enum {
    FOLLOWER_FINISHED, /* its final result is sent */
    FOLLOWER_REFUSED,  /* the same, and it was denied or untrusted */
    FOLLOWER_VANISHED, /* the VM no longer exists; nothing is sent yet */
} FollowerEnd;

/* Called once at most, and may free the follower. */
typedef void (*FollowerEndFunc)(void *data, FollowerEnd end);

/* The report must outlive it. */
Follower *follower_new(Hypervisor *host, const FoundVm *vm, Report *report, FollowerEndFunc ended,
                       void *data);
void follower_free(Follower *follower);

/* Sends the final result now: with this status, unless what holds at this moment will do. */
void follower_cut_short(Follower *follower, GuestipStatus status);
