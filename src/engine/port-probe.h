/* Trying one TCP port of a guest again and again, without blocking. */
#pragma once

#include "engine/observer.h"

typedef struct PortProbe PortProbe;

typedef struct {
    Address address;
    uint16_t port;
    bool ssh;       /* the port counts as open only if an SSH server greets */
    bool forwarded; /* a proxy accepts first, and hangs up if the guest then refuses */

    /* If this is set, the hypervisor's host connects in our place, where it can. */
    const VmObserver *relay;
} ProbeTarget;

/* Starts to probe. changed is called after each attempt whose outcome differs from the one before,
 * and must not free the probe. */
PortProbe *port_probe_new(Loop *loop, const ProbeTarget *target, LoopFunc changed, void *data);
void port_probe_free(PortProbe *probe);

/* For a port that is not open: disregards the last failure, and tries again now. */
void port_probe_start_again(PortProbe *probe);

const ProbeTarget *port_probe_target(const PortProbe *probe);
bool port_probe_is_open(const PortProbe *probe);
bool port_probe_has_tried(const PortProbe *probe);

/* Whether a server has accepted a connection, and has said nothing on it so far. */
bool port_probe_awaits_greeting(const PortProbe *probe);

/* Returns a phrase on how the last attempt ended, such as "no answer". */
const char *port_probe_describe(const PortProbe *probe);

/* Returns advice on a closed port. It starts with a space, so that it can be appended to a message.
 * probe is NULL if the port was not tried. */
const char *port_probe_advice(const PortProbe *probe, Reach reach);
