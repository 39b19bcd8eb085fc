/* A run is one wait inside the engine: its targets, its VMs and its deadline. */
#pragma once

#include "engine/engine.h"
#include "engine/event-queue.h"

typedef struct Run Run;

/* Starts at once. All the arguments must outlive it. */
Run *run_new(Engine *engine, const GuestipRequest *request, Settings *settings, EventQueue *events);

/* Ends it now, unless it has ended. */
void run_cancel(Run *run);

/* Sends no further event. */
void run_free(Run *run);
