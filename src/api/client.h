/* The client: a thread that runs the engine, and the settings for the waits to come. */
#pragma once

#include "engine/engine.h"

struct GuestipClient {
    Loop *loop;
    GThread *thread;

    /* For that thread alone. */
    Engine *engine;
    bool stopping;

    GMutex lock;
    Settings *settings; /* replaced, never changed, under the lock */
};

/* A reference to the settings as they are now. */
Settings *client_settings(GuestipClient *client);
