/* Sharing a server's few agent calls among its VMs, so that silent guests, each of which ties a
 * call up for seconds, do not hold back those that answer. */
#pragma once

#include "loop/loop.h"

typedef struct Pacer Pacer;

/* One VM's place in line, and then its call. It lives inside its owner. */
typedef struct {
    LoopFunc begin; /* called when it is this VM's turn; never from inside a pacer_ function */
    void *data;

    Pacer *pacer; /* NULL unless waiting or calling */
    GList link;
    bool silent;
    bool is_under_way;
    int64_t began;
} PacedCall;

/* A limit of zero is none. */
Pacer *pacer_new(Loop *loop, unsigned limit);
void pacer_free(void *data);

/* silent is whether the guest failed to answer last time. */
void pacer_request(Pacer *pacer, PacedCall *call, bool silent);

/* Leaves the line, or ends the call. Does nothing to a turn that is neither. */
void pacer_release(PacedCall *call, bool answered);

bool pacer_call_is_queued(const PacedCall *call);
