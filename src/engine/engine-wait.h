/* One wait as the engine carries it out: its targets, the VMs that they lead to, and its deadline.
 * It starts a TargetSearch for each target and a VmWaiter for each VM, and ends when all have
 * ended. */
#pragma once

#include "engine/engine.h"
#include "engine/event-queue.h"

typedef struct EngineWait EngineWait;

/* Starts the wait. Its results arrive in events, and the last event is GUESTIP_EVENT_END. All the
 * arguments must outlive the wait. */
EngineWait *engine_wait_new(Engine *engine, const GuestipRequest *request, Settings *settings,
                            EventQueue *events);

/* Ends the wait now, with a final result for each VM. Does nothing if it has ended already. */
void engine_wait_cancel(EngineWait *wait);

/* Frees the wait, even one that has not ended. It sends no further event. */
void engine_wait_free(EngineWait *wait);
