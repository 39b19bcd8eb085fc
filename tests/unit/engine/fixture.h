/* The fixture for the engine's tests: a real engine on a fake clock, and a fake back end. A test
 * changes the members of a FakeVm, lets time pass, and asserts which results were sent. */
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
    Reason fails_with[N_TOPICS]; /* a look fails with this, unless it is REASON_NONE */
    AdviceKind advice;           /* what each of its errors advises */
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
    GString *results; /* of events not yet asserted, as "NAME:STATUS:ADDRESS-OR-REASON" */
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
} EngineFixture;

extern EngineFixture fixture;

/* Adds a test that runs with a new engine, in which two agent calls may be under way at once. */
void add_engine_test(const char *path, void (*test)(void));

/* Adds a running VM with the NIC MAC_A and no lease, whose agent gives that answer. */
FakeVm *add_vm(const char *name, const char *agent);

/* Makes a wait for the targets, which are joined by spaces. Change its request as needed before
 * wait_start(). */
Wait *wait_new(GuestipMode mode, const char *targets);
Wait *wait_start(Wait *wait);

void pass_ms(int64_t milliseconds);

/* Returns the final results since the last call, followed by "end" if the wait has ended, all
 * joined by spaces. For a watch, it returns the changes. */
const char *wait_take_results(Wait *wait);
#define assert_results(wait, expected) g_assert_cmpstr(wait_take_results(wait), ==, expected)
