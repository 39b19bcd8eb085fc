/* What the files of the waiter share.
 *
 * Whenever something may have changed, the waiter's timer fires, and three steps follow:
 *
 *     waiter-verdict.c    gathers the observer's looks, and has the core judge them
 *     waiter-decision.c   decides what that verdict means, and whether it is final
 *     waiter.c            tells the caller
 */
#pragma once

#include "engine/key-search.h"
#include "engine/new-boot.h"
#include "engine/port-search.h"
#include "engine/settle-timer.h"
#include "engine/waiter.h"

/* The value of a "since" member below while its condition does not hold. */
enum {
    NEVER = -1
};

struct VmWaiter {
    const GuestipRequest *request;
    Loop *loop;
    const Backend *backend;
    VmReporter *reporter;
    WaiterEndFunc ended;
    void *data;

    VmObserver *observer;
    Subscriber subscriber;
    Timer timer; /* the helpers below know it as their `recheck` timer */

    /* Looks that began before this one do not count. They are from before this wait began, or from
     * the old boot. */
    LookNumber first_look;

    /* cloud-init may change the addresses, so earlier looks at them do not count either. This is 0
     * until cloud-init has finished, and if the request does not wait for it. */
    LookNumber first_look_after_cloud_init;

    unsigned boot_count; /* the observer's count when we last checked it */
    NewBoot *new_boot;   /* NULL unless the request asks for a new boot that has not come yet */

    int64_t started;
    int64_t asking_since; /* since when the first answer on some topic has been awaited */
    int64_t agent_since;  /* since when the agent has been answering */
    int64_t off_since;
    bool was_on; /* the VM has been seen running or paused */
    bool time_is_up;

    Verdict *verdict;
    bool evidence_changed; /* the verdict must be made again */
    TopicSet answered;     /* the topics that had an observation or an error for that verdict */
    TopicSet observed;     /* those of them that had an observation */
    SettleTimer *settling; /* NULL while the verdict has no matching addresses */

    PortSearch *ports;    /* NULL if the request names no port */
    Address open_address; /* where the port was open for that verdict; otherwise all zeros */
    KeySearch *keys;      /* NULL if the request wants no host keys */
};

/* What to tell the caller now. */
typedef struct {
    GuestipStatus status;
    Reason reason;
    Message *cause; /* explains a reason that is not the verdict's, or is NULL; must be freed */
    bool final;
    bool premature; /* a look that is under way may well change it, so hold it back */
} Decision;

/* Returns whether span has passed since that time. If not, the waiter is woken when it has. */
static inline bool waiter_has_passed(VmWaiter *waiter, int64_t since, int64_t span)
{
    return timer_await(&waiter->timer, since + span);
}

static inline bool waiter_has_open_port(const VmWaiter *waiter)
{
    return waiter->open_address.family != FAMILY_EITHER;
}

/* Makes the verdict again if anything has changed, and returns the evidence that it rests on. */
Evidence waiter_update_verdict(VmWaiter *waiter);

/* Decides what to tell the caller now, and whether that ends the wait for this VM. */
Decision waiter_decide(VmWaiter *waiter);

/* Returns a final decision for a wait that is being cut short. It has this status, unless the VM is
 * ready or has failed at this moment. */
Decision waiter_decide_finally(VmWaiter *waiter, GuestipStatus status);
