/* The inside of a GuestipClient: a thread that runs the engine, and the settings for the next
 * waits. */
#pragma once

#include "engine/engine.h"

struct GuestipClient {
    Loop *loop;
    GThread *thread;

    /* Only that thread uses these. */
    Engine *engine;
    bool stopping;

    GMutex lock;
    Settings *settings; /* guarded by the lock; a change replaces them with a copy */
};

/* Returns a new reference to the current settings. Later changes do not affect it. */
Settings *client_settings(GuestipClient *client);
