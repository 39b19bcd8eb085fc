/* A pool of connections to one libvirt daemon, which the worker threads share. A connection is
 * opened when it is first needed, and again whenever it has been cut. */
#pragma once

#include "hypervisors/libvirt/call-table.h"
#include "hypervisors/libvirt/connect/open.h"
#include "hypervisors/libvirt/events.h"
#include "hypervisors/libvirt/network-cache.h"

typedef struct LibvirtHost LibvirtHost;

/* Calls to guest agents have threads and connections of their own, so that agents that hang hold
 * up nothing else. The values are also the pool indexes for workers_submit(). */
typedef enum {
    POOL_QUERY,
    POOL_AGENT,
    N_POOLS,
} LibvirtPool;

enum {
    /* How many calls each pool makes at a time. */
    MAX_QUERIES = 3,
    MAX_AGENT_CALLS = N_CALL_ENTRIES,

    /* A query that was given up on (see reply-timer.h) keeps its thread and its connection. Up to
     * this many are replaced, and do not count towards MAX_QUERIES. */
    MAX_OVERDUE_QUERIES = 3,
};

/* Makes workers with a thread pool for each LibvirtPool. */
Workers *libvirt_workers_new(Loop *loop);

/* What is learnt about the host when a connection opens. */
typedef struct {
    bool remote;    /* the hypervisor is on another host */
    bool simulated; /* libvirt's test driver: its devices and files do not exist */
    bool read_only;
    bool has_events;       /* libvirt sends us every kind of event that events.h lists */
    const char *jump_host; /* "[USER@]HOST[:PORT]" over ssh, else NULL; never freed */
} LibvirtHostInfo;

/* Whether the VMs' devices, lease files and neighbour entries are on the machine that we run on. */
static inline bool libvirt_host_is_local(const LibvirtHostInfo *host_info)
{
    return !host_info->remote && !host_info->simulated;
}

/* This does not connect yet. The host is reference-counted, and any thread may use it. */
LibvirtHost *libvirt_host_new(const char *uri, bool use_events, const EventSink *sink);
LibvirtHost *libvirt_host_ref(LibvirtHost *host);
void libvirt_host_unref(LibvirtHost *host);

NetworkCache *libvirt_host_networks(LibvirtHost *host);

/* The URI as libvirt reports it, with aliases and defaults resolved. It is NULL before the first
 * connection, and for the test driver. */
const char *libvirt_host_daemon_uri(LibvirtHost *host);

typedef bool (*LibvirtCallFunc)(virConnect *connection, const LibvirtHostInfo *host_info,
                                void *data, GError **error);

/* Calls func with a connection that no other thread is using, and blocks until one is free. If func
 * fails because the connection is dead or a daemon has restarted, it is called once more with a new
 * connection. */
bool libvirt_host_call(LibvirtHost *host, LibvirtPool pool, LibvirtCallFunc func, void *data,
                       GError **error);

/* Has a worker close all connections. Later calls fail. */
void libvirt_host_disconnect(LibvirtHost *host);

/* Gets the handle of the domain with that UUID. It blocks, so call it from a LibvirtCallFunc. */
virDomain *libvirt_look_up_domain(virConnect *connection, const char *uuid, GError **error);
