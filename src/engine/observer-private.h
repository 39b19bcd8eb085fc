/* What monitor.c, which looks, shares with monitor-proof.c, which has the guest asked. */
#pragma once

#include "engine/observer.h"
#include "engine/pacer.h"
#include "engine/prover.h"

typedef enum {
    POLLER_IDLE,
    POLLER_QUEUED, /* for the VM's one agent call */
    POLLER_LOOKING,
} PollerState;

/* The looks at one topic. */
typedef struct {
    VmObserver *observer;
    Topic topic;
    PollerState state;
    Timer timer;
    bool urgent; /* something has changed since the last look began */

    LookNumber last_started;
    LookNumber last_answered;
    LookNumber round_look; /* the prover's round needs a look from this one on */
    int64_t answered_at;
    Observation *reported; /* look.seen, before the prover has judged it */
    Look look;
} TopicPoller;

struct VmObserver {
    Hypervisor *hypervisor;
    char *id;
    Vm *vm; /* NULL once closed */
    VmListener listener;
    GSList *subscribers;
    TopicSet wanted;
    Timer idle_timer;

    TopicPoller pollers[N_TOPICS];
    LookNumber next_look_number;
    LookNumber first_look_of_boot; /* earlier looks at the guest were at an earlier boot */
    unsigned boot_count;
    int64_t changed_at;

    PacedCall agent_call;
    Timer agent_timeout;
    GError *overdue_error; /* while an agent call has outlasted our patience */
    bool agent_was_silent;

    Prover *prover;
    ProverMode prover_mode;
    Timer agent_head_start;
    bool agent_is_slow; /* its head start has passed, and it has yet to answer */
};

bool observer_vm_is_running(const VmObserver *observer);

/* Whether the line's topic is wanted, and can be looked at in the VM's present state. */
bool observer_polls(const TopicPoller *poller);

void observer_look_soon(VmObserver *observer, TopicSet topics);
void observer_notify(const VmObserver *observer, Topic topic, bool changed);

void observer_start_proving(VmObserver *observer);
void observer_stop_proving(VmObserver *observer);

/* Has every candidate asked for anew. */
void observer_begin_round(VmObserver *observer);

/* Must follow every change to the looks, before a subscriber reads them. */
void observer_update_proofs(VmObserver *observer);
