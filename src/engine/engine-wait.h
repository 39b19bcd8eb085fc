/* A run is one wait inside the engine: its targets, its VMs and its deadline. */
#pragma once

#include "engine/engine.h"
#include "engine/event-queue.h"

typedef struct EngineWait EngineWait;

/* Starts at once. All the arguments must outlive it. */
EngineWait *engine_wait_new(Engine *engine, const GuestipRequest *request, Settings *settings,
                            EventQueue *events);

/* Ends it now, unless it has ended. */
void engine_wait_cancel(EngineWait *wait);

/* Sends no further event. */
void engine_wait_free(EngineWait *wait);
