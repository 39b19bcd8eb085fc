/* What monitor.c, which looks, shares with monitor-proof.c, which has the guest asked. */
#pragma once

#include "engine/monitor.h"
#include "engine/pacer.h"
#include "engine/prover.h"

typedef enum {
    LINE_IDLE,
    LINE_QUEUED, /* for the VM's one agent call */
    LINE_ASKING,
} LineState;

/* The looks at one topic. */
typedef struct {
    Monitor *monitor;
    Topic topic;
    LineState state;
    Timer timer;
    bool urgent; /* something has changed since the last look began */

    LookNumber asked;
    LookNumber answered;
    LookNumber round_look; /* the prover's round needs a look from this one on */
    int64_t answered_at;
    Observation *reported; /* look.seen, before the prover has judged it */
    Look look;
} Line;

struct Monitor {
    Hypervisor *host;
    char *id;
    Vm *vm; /* NULL once closed */
    VmListener listener;
    GSList *subscribers;
    TopicSet wanted;
    Timer retirement;

    Line lines[N_TOPICS];
    LookNumber next_look_number;
    LookNumber first_look_of_boot; /* earlier looks at the guest were at an earlier boot */
    unsigned boot_count;
    int64_t changed_at;

    Turn turn;
    Timer patience;
    GError *overdue; /* while an agent call has outlasted our patience */
    bool agent_was_silent;

    Prover *prover;
    ProverMode prover_mode;
    Timer agent_head_start;
    bool agent_is_slow; /* its head start has passed, and it has yet to answer */
};

bool monitor_vm_is_running(const Monitor *monitor);

/* Whether the line's topic is wanted, and can be looked at in the VM's present state. */
bool line_is_active(const Line *line);

void monitor_look_soon(Monitor *monitor, TopicSet topics);
void monitor_tell_subscribers(const Monitor *monitor, Topic topic, bool changed);

void monitor_start_proving(Monitor *monitor);
void monitor_stop_proving(Monitor *monitor);

/* Has every candidate asked for anew. */
void monitor_begin_round(Monitor *monitor);

/* Must follow every change to the looks, before a subscriber reads them. */
void monitor_update_proofs(Monitor *monitor);
