/* The engine on a fake clock, with a back end whose VMs the test moves by hand. */
#pragma once

#include "engine/engine-wait.h"
#include "engine/request.h"
#include "engine/vm-result.h"
#include "support.h"

#define ETH0 "eth0 " MAC_A " "

typedef struct {
    char *name;
    bool exists;
    VmState state;
    bool announces_reboots;
    uint64_t packets_sent;
    const char *nics;            /* as for machine_from_text() */
    const char *sees[N_TOPICS];  /* as for interfaces_from_text(); NULL is a silent agent */
    Reason fails_with[N_TOPICS]; /* in place of an answer */
    int64_t takes[N_TOPICS];     /* the time that a look takes */
    unsigned n_looks[N_TOPICS];
    const VmListener *listener; /* while attached */

    AskedBy asked_by;  /* how questions reach it, if the back end can ask at all */
    const char *holds; /* the one address for which it replies, or NULL */
    unsigned n_questions;
} FakeVm;

typedef struct {
    GuestipRequest *request;
    EventQueue *events;
    EngineWait *engine_wait;
    GString *story; /* of events not yet asserted, as "NAME:STATUS:ADDRESS-OR-REASON" */
    GuestipResult *last;
} Wait;

typedef struct {
    Loop *loop;
    Engine *engine;
    Settings *settings;
    GPtrArray *vms;
    GPtrArray *waits;

    bool can_ask; /* set before the first wait */
    GError *find_error;
    unsigned n_agent_calls;
    unsigned peak_agent_calls;
} World;

extern World world;

/* Runs the test in a new world, where two agent calls may be under way at once. */
void add_world_test(const char *path, void (*test)(void));

/* Running, with the NIC MAC_A, no lease, and that answer from its agent. */
FakeVm *add_vm(const char *name, const char *agent);

/* Change its request as needed before wait_start(). targets are joined by spaces. */
Wait *wait_new(GuestipMode mode, const char *targets);
Wait *wait_start(Wait *wait);

void pass_ms(int64_t milliseconds);

/* The final results since the last call, and then "end" if it has ended, joined by spaces. For a
 * watch, the changes too. */
const char *wait_story(Wait *wait);
#define assert_story(wait, expected) g_assert_cmpstr(wait_story(wait), ==, expected)
