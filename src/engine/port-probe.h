/* Trying a TCP port of a guest again and again, without blocking. */
#pragma once

#include "engine/monitor.h"

typedef struct Probe Probe;

typedef struct {
    Address address;
    uint16_t port;
    bool ssh;       /* a server must also greet */
    bool forwarded; /* a proxy accepts first, and hangs up if the guest then refuses */

    /* If set, the host of this monitor's hypervisor connects in our place, where it can. */
    const Monitor *relay;
} ProbeTarget;

/* changed is called after each attempt that ends otherwise than the one before, and must not free
 * the probe. */
Probe *probe_new(Loop *loop, const ProbeTarget *target, LoopFunc changed, void *data);
void probe_free(Probe *probe);

/* For a port that is not open: sets its last failure aside, and tries it again now. */
void probe_start_again(Probe *probe);

const ProbeTarget *probe_target(const Probe *probe);
bool probe_is_open(const Probe *probe);
bool probe_has_tried(const Probe *probe);

/* Whether a server has accepted a connection, and has said nothing on it so far. */
bool probe_awaits_greeting(const Probe *probe);

/* A phrase on how the last attempt ended. */
const char *probe_describe(const Probe *probe);

/* Sentences, after a space, on what to do about a closed port. probe is NULL if none was tried. */
const char *probe_advice(const Probe *probe, Reach reach);
