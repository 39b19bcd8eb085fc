/* The engine: what a client's waits share. That is a connection to each host, one monitor for each
 * VM, and the pacing of agent calls. All of it runs on one loop.
 *
 *     Run (a wait) -> Search (a target) -> Follower (a VM, by this wait's criteria)
 *                        |                    |
 *                       Hypervisor <------------ Monitor (a VM, for all waits) -> Pacer
 */
#pragma once

#include "hypervisors/backend.h"

typedef const Backend *(*BackendLoader)(const char *name, GError **error);

typedef struct {
    Loop *loop;
    BackendLoader load_backend;
    GHashTable *hypervisors;
    size_t n_observers;
    int64_t next_question_slot; /* when a prover may next ask a guest for an address */
} Engine;

typedef struct {
    Engine *engine;
    const Backend *backend;
    Connection *connection;
    Endpoint endpoint;
    GHashTable *observers; /* by the VM's id */
    GHashTable *pacers;    /* by pacing group */
    GQueue searches;       /* the Timers to hasten when the inventory changes */
} Hypervisor;

Engine *engine_new(Loop *loop, BackendLoader load_backend);

/* Runs the loop until every connection is closed. No run may be left. */
void engine_free(Engine *engine);

/* The host at uri (NULL: the settings' own), opened on first use. It lasts as the engine does. */
Hypervisor *engine_get_hypervisor(Engine *engine, const char *uri, Settings *settings,
                                  GError **error);
