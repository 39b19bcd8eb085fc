/* Sharing out a server's few agent calls among its VMs.
 *
 * A call to a silent guest ties up one of the server's workers for seconds. If all VMs simply took
 * turns, a few silent guests would hold back all those that answer. So a pacer limits the calls
 * that are under way, and lets the guests that answered last time go first. */
#pragma once

#include "loop/loop.h"

typedef struct Pacer Pacer;

/* One VM's agent call, while it is queued and then while it is under way. It is embedded in its
 * owner, which sets only the first two members. */
typedef struct {
    LoopFunc begin; /* called when the call may start, never from a pacer_ function */
    void *data;

    Pacer *pacer; /* NULL unless the call is queued or under way */
    GList link;
    bool silent;
    bool is_under_way;
    int64_t began;
} PacedCall;

/* limit is how many calls may be under way at once, or 0 for any number. */
Pacer *pacer_new(Loop *loop, unsigned limit);
void pacer_free(void *data);

/* Queues the call. silent is whether the guest failed to answer last time. */
void pacer_request(Pacer *pacer, PacedCall *call, bool silent);

/* Takes the call out of the queue, or marks it as ended. Does nothing if it is neither queued nor
 * under way. */
void pacer_release(PacedCall *call, bool answered);

bool pacer_call_is_queued(const PacedCall *call);
