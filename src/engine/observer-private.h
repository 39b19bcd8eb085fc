/* What the files of the observer share. Each calls only those above it in this list:
 *
 *     observer-schedule.c   when the next look at each topic is due
 *     observer-proof.c      when the prover asks the guest, and how its answers reach the looks
 *     observer-look.c       starting looks, and recording what they saw
 *     observer.c            the life cycle and the subscribers
 */
#pragma once

#include "engine/observer.h"
#include "engine/pacer.h"
#include "engine/prover.h"

typedef enum {
    POLLER_IDLE,
    POLLER_QUEUED,  /* a look is due, and waits for the VM's one agent call */
    POLLER_LOOKING, /* the back end is at work on a look */
} PollerState;

/* The looks at one topic of one VM. */
typedef struct {
    VmObserver *observer;
    Topic topic;
    PollerState state;
    Timer timer; /* fires when the next look is due */
    bool urgent; /* something may have changed since the last look began, so do not pause */

    LookNumber last_started;
    LookNumber last_answered;
    LookNumber round_look; /* the prover's round is not complete without this look or a later one */
    int64_t answered_at;

    Observation *reported; /* as the back end gave it */
    Look look;             /* as subscribers see it, with the prover's validities */
} TopicPoller;

struct VmObserver {
    Hypervisor *hypervisor;
    Loop *loop;
    char *id;
    Vm *vm; /* NULL once the observer is closed */
    VmListener listener;
    GSList *subscribers;
    TopicSet wanted;  /* the topics that some subscriber wants and the back end offers */
    Timer idle_timer; /* frees the observer after its last subscriber has left */

    TopicPoller pollers[N_TOPICS];
    LookNumber next_look_number;
    LookNumber first_look_of_boot; /* looks at the guest before this one saw an earlier boot */
    unsigned boot_count;
    int64_t changed_at;
    uint64_t packets_sent; /* from the agent's latest answer, even if `reported` is older */

    /* A VM has one agent call at a time, which its pollers of AGENT_TOPICS take in turns. */
    PacedCall agent_call;
    Timer agent_timeout;
    GError *overdue_error; /* set while a call is still under way after its time-out */
    bool agent_was_silent; /* in the last call */

    Prover *prover;
    ProverMode prover_mode;
    Timer agent_head_start;
    bool agent_is_slow; /* its head start has passed, and it has not answered yet */
};

static inline bool topic_uses_agent(Topic topic)
{
    return AGENT_TOPICS & TOPIC_BIT(topic);
}

static inline bool observer_vm_is_running(const VmObserver *observer)
{
    const Observation *machine = observer->pollers[TOPIC_MACHINE].look.seen;
    return machine && machine->state == VM_STATE_RUNNING;
}

/* Whether the poller's topic is wanted, and can be looked at in the VM's present state. */
static inline bool poller_is_active(const TopicPoller *poller)
{
    const VmObserver *observer = poller->observer;
    return observer->wanted & TOPIC_BIT(poller->topic) &&
           (poller->topic == TOPIC_MACHINE || observer_vm_is_running(observer));
}

/* Calls those who subscribe to the topic. Every waiter subscribes to TOPIC_MACHINE, so that topic
 * also serves to wake them all when something other than a look has happened. */
static inline void observer_notify(const VmObserver *observer, Topic topic, bool changed)
{
    for (const GSList *link = observer->subscribers; link; link = link->next) {
        const Subscriber *subscriber = link->data;
        if (subscriber->topics & TOPIC_BIT(topic))
            subscriber->looked(subscriber->data, topic, changed);
    }
}

/* observer-schedule.c */

int64_t observer_pause_after_look(const TopicPoller *poller);

/* Has those topics looked at now, or as soon as the look that is under way has ended. */
void observer_look_soon(VmObserver *observer, TopicSet topics);

/* Makes all pauses start again from their shortest, since one change makes another likely. */
void observer_note_change(VmObserver *observer);

/* observer-proof.c */

void observer_start_proving(VmObserver *observer);
void observer_stop_proving(VmObserver *observer);

/* Looks for candidates again, and has the guest asked for each of them anew. */
void observer_begin_round(VmObserver *observer);

/* Passes the latest looks to the prover, and applies its validities to them. This must follow every
 * change to the looks, before a subscriber reads them. */
void observer_update_proofs(VmObserver *observer);

/* observer-look.c */

void observer_init_looks(VmObserver *observer);
void observer_stop_looks(VmObserver *observer);
void observer_clear_looks(VmObserver *observer);

/* Discards all that was seen of the guest, because the VM has stopped or rebooted. */
void observer_forget_boot(VmObserver *observer);
