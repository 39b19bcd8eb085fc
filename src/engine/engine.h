/* The engine decides when to look at a VM, and when a wait is over.
 *
 * A client has one engine, which runs all of its waits on one loop, on one thread. A wait flows
 * through these objects:
 *
 *     EngineWait         one for each wait; keeps the deadline and counts the VMs
 *       TargetSearch     one for each target; has the back end find the VMs that it names
 *       VmWaiter         one for each VM found; decides when that VM is ready for this wait
 *         VmReporter     turns its decisions into events for the caller
 *
 * All waits share these, so that two waits for one VM cost the hypervisor no more than one:
 *
 *     Hypervisor         one for each URI; holds the back end's connection
 *       VmObserver       one for each VM; keeps looking at it, and holds the latest looks
 *         Prover         asks a guest that has no agent which addresses it holds
 *       Pacer            one for each server; shares its few agent calls among its VMs
 *
 * Take `guestip wait --ssh web`. The search finds the VM "web", and the wait starts a waiter for
 * it. The waiter subscribes to the VM's observer for the topics that the request needs, such as the
 * machine's state and the agent's interfaces. After each look, the observer wakes the waiter, which
 * has the core judge the looks into a verdict. Once the verdict has an address, the waiter checks
 * what else the request asks for, each with a helper: SettleTimer, PortSearch, KeySearch, NewBoot.
 * Here, the PortSearch finds that an SSH server greets. The reporter then sends the result, and
 * the wait, whose last VM this was, sends its end.
 *
 * Objects rarely call their owners back to act. They start the owner's timer with no delay, and the
 * owner then reconsiders everything from its present state. The helpers call that timer `recheck`.
 * So the order of events does not matter, and no object is freed from inside its own call. */
#pragma once

#include "hypervisors/backend.h"

/* Returns the back end with that name, such as "libvirt". Tests supply their own. */
typedef const Backend *(*BackendLoader)(const char *name, GError **error);

typedef struct {
    Loop *loop;
    BackendLoader load_backend;
    GHashTable *hypervisors;
    size_t n_observers;         /* on all hypervisors; the more there are, the slower each polls */
    int64_t next_question_slot; /* when any prover may next send a question */
} Engine;

typedef struct {
    Engine *engine;
    const Backend *backend;
    Connection *connection;
    Endpoint endpoint;
    GHashTable *observers; /* by the VM's id */
    GHashTable *pacers;    /* by the name of the pacing group */
    GQueue searches;       /* the Timers of the searches to wake when the inventory changes */
} Hypervisor;

Engine *engine_new(Loop *loop, BackendLoader load_backend);

/* Runs the loop until every connection is closed. Free all waits first. */
void engine_free(Engine *engine);

/* Returns the hypervisor at uri, or at the settings' URI if that is NULL. It is opened on first
 * use, and lasts as long as the engine. */
Hypervisor *engine_get_hypervisor(Engine *engine, const char *uri, Settings *settings,
                                  GError **error);
