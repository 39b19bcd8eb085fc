/* Trying a TCP port of a guest again and again, without blocking. */
#pragma once

#include "engine/observer.h"

typedef struct PortProbe PortProbe;

typedef struct {
    Address address;
    uint16_t port;
    bool ssh;       /* a server must also greet */
    bool forwarded; /* a proxy accepts first, and hangs up if the guest then refuses */

    /* If set, the host of this monitor's hypervisor connects in our place, where it can. */
    const VmObserver *relay;
} ProbeTarget;

/* changed is called after each attempt that ends otherwise than the one before, and must not free
 * the probe. */
PortProbe *port_probe_new(Loop *loop, const ProbeTarget *target, LoopFunc changed, void *data);
void port_probe_free(PortProbe *probe);

/* For a port that is not open: sets its last failure aside, and tries it again now. */
void port_probe_start_again(PortProbe *probe);

const ProbeTarget *port_probe_target(const PortProbe *probe);
bool port_probe_is_open(const PortProbe *probe);
bool port_probe_has_tried(const PortProbe *probe);

/* Whether a server has accepted a connection, and has said nothing on it so far. */
bool port_probe_awaits_greeting(const PortProbe *probe);

/* A phrase on how the last attempt ended. */
const char *port_probe_describe(const PortProbe *probe);

/* Sentences, after a space, on what to do about a closed port. probe is NULL if none was tried. */
const char *port_probe_advice(const PortProbe *probe, Reach reach);
