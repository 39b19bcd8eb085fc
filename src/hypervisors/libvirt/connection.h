/* The back end's state on the engine's loop. Workers never see it. */
#pragma once

#include "hypervisors/backend.h"
#include "hypervisors/libvirt/agent-queue.h"
#include "hypervisors/libvirt/askers.h"
#include "hypervisors/libvirt/host.h"
#include "hypervisors/libvirt/wakeups.h"

struct Connection {
    const Endpoint *endpoint;
    Workers *workers;
    LibvirtHost *host;
    AgentQueue *agent_queue;
    Wakeups *wakeups;
    Askers *askers;
    GHashTable *vms; /* UUID -> Vm */
    GQueue searches; /* those under way */
    GTask *closing;
};
