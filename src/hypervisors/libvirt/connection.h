/* The back end's state for one libvirt URI. Only the event loop uses it. What the worker threads
 * share, including the real connections to the daemon, is in host.h. */
#pragma once

#include "hypervisors/backend.h"
#include "hypervisors/libvirt/agent-queue.h"
#include "hypervisors/libvirt/asker.h"
#include "hypervisors/libvirt/host-monitor.h"
#include "hypervisors/libvirt/host.h"

struct Connection {
    const Endpoint *endpoint;
    Workers *workers;
    LibvirtHost *host;
    AgentQueue *agent_queue;
    HostMonitor *monitor;
    LibvirtAsker *asker;
    GHashTable *vms;        /* UUID -> Vm */
    GHashTable *vms_by_mac; /* a MAC's text -> GPtrArray of Vm, since VMs can share a MAC */
    GQueue searches;        /* the calls of libvirt_find() that are under way */
    GTask *closing;

    /* reply-timer.c keeps these. */
    int64_t slowest_reply[N_POOLS];
    int n_overdue_queries; /* queries that were given up on, and have not returned */
};

/* These implement the Backend entries open and close. */
Connection *libvirt_connection_open(const Endpoint *endpoint, GError **error);
void libvirt_connection_close(Connection *connection, GTask *task);
