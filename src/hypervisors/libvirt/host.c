/* A pool of connections to one libvirt daemon.
 *
 * A connection carries one call at a time. With libvirt 9.0, a call that shares a connection with
 * hung calls can stall for seconds. And before 10.4, losing a shared connection can crash the
 * process (CVE-2024-4418).
 *
 * The first connections are for queries, and the very first also receives the events. The rest are
 * for calls to agents. A wait for one remote VM thus normally takes two logins. */
#include "hypervisors/libvirt/host.h"

#include "hypervisors/libvirt/connect/errors.h"
#include "hypervisors/libvirt/connect/uri.h"
#include "hypervisors/libvirt/polkit.h"
#include "loop/resources.h"
#include "util/lock.h"
#include "util/reason.h"

#include <stdatomic.h>

enum {
    N_QUERY_CONNECTIONS = MAX_QUERIES + MAX_OVERDUE_QUERIES,
    N_CONNECTIONS = N_QUERY_CONNECTIONS + MAX_AGENT_CALLS,
    KEEPALIVE_SECONDS = 5,
    KEEPALIVE_COUNT = 3,

    /* An extra connection is any but the first of its pool. It lets a call pass one that is slow or
     * hangs. It is opened only if that leaves enough descriptors for what every wait needs. */
    DESCRIPTORS_PER_EXTRA_CONNECTION = 12,
    DESCRIPTORS_KEPT_FREE = 16,
};

/* After a failure to connect, all callers get the same error for this long. The pause is longer for
 * a remote host, where each attempt may start an ssh. */
#define LOCAL_RETRY_PAUSE MILLISECONDS(50)
#define REMOTE_RETRY_PAUSE SECONDS(1)

/* On a remote host each connection may be an ssh login, and firewalls limit those. So queries take
 * turns on one connection, unless a call holds it this long, as happens when a VM's QEMU is
 * stuck. */
#define REMOTE_QUERY_WAIT SECONDS(2)

typedef struct {
    GMutex lock; /* held while connecting */
    virConnect *connection;
    LibvirtHostInfo host_info;
    EventSubscription *subscription;
    GError *failure;
    _Atomic int64_t retry_time;
    bool has_connected;

    /* The host's lock guards these. */
    bool is_taken;
    int64_t taken_time;
} PooledConnection;

/* Callers are served in the order in which they asked, so that a busy thread cannot starve
 * others. */
typedef struct {
    unsigned next_ticket;
    unsigned now_serving;
} TicketQueue;

/* The connections that one kind of call may use, in order of preference. */
typedef struct {
    PooledConnection *connections;
    int count;
    int64_t wait_before_next; /* how long one must have been taken before the next is used */
    TicketQueue *queue;
} Pool;

struct LibvirtHost {
    char *uri;
    bool use_events;
    EventSink sink;
    NetworkCache *networks;
    _Atomic(const char *) daemon_uri; /* interned */
    atomic_bool read_only;            /* as the first connection found */
    atomic_bool has_events;
    atomic_bool disconnected;

    GMutex lock;
    GCond changed;
    TicketQueue queues[N_POOLS];
    TicketQueue closing_queue;
    PooledConnection connections[N_CONNECTIONS];
};

Workers *libvirt_workers_new(Loop *loop)
{
    static const int sizes[N_POOLS] = {
        [POOL_QUERY] = MAX_QUERIES, [POOL_AGENT] = MAX_AGENT_CALLS
    };
    return workers_new(loop, sizes, N_POOLS);
}

LibvirtHost *libvirt_host_new(const char *uri, bool use_events, const EventSink *sink)
{
    LibvirtHost *host = g_atomic_rc_box_new0(LibvirtHost);

    host->uri = g_strdup(uri);
    host->use_events = use_events;
    host->sink = *sink;
    workers_ref(sink->workers);
    host->networks = libvirt_network_cache_new();

    g_mutex_init(&host->lock);
    g_cond_init(&host->changed);
    for (int i = 0; i < N_CONNECTIONS; i++)
        g_mutex_init(&host->connections[i].lock);
    return host;
}

LibvirtHost *libvirt_host_ref(LibvirtHost *host)
{
    return g_atomic_rc_box_acquire(host);
}

static void host_clear(void *data)
{
    LibvirtHost *host = data;

    for (int i = 0; i < N_CONNECTIONS; i++) {
        g_mutex_clear(&host->connections[i].lock);
        g_clear_error(&host->connections[i].failure);
    }
    g_mutex_clear(&host->lock);
    g_cond_clear(&host->changed);
    libvirt_network_cache_free(host->networks);
    workers_unref(host->sink.workers);
    g_free(host->uri);
}

void libvirt_host_unref(LibvirtHost *host)
{
    g_atomic_rc_box_release_full(host, host_clear);
}

NetworkCache *libvirt_host_networks(LibvirtHost *host)
{
    return host->networks;
}

const char *libvirt_host_daemon_uri(LibvirtHost *host)
{
    return host->daemon_uri;
}

/* Opens a read-write connection, or a read-only one if that is denied, and says which in
 * *read_only. If that is true already, only a read-only connection is tried. */
static virConnect *open_with_most_rights(const char *uri, bool *read_only, GError **error)
{
    if (*read_only)
        return libvirt_open_without_dialog(uri, VIR_CONNECT_RO, error);

    g_autoptr(GError) failure = NULL;
    virConnect *connection = libvirt_open_without_dialog(uri, 0, &failure);

    *read_only = error_reason(failure) == REASON_DENIED;
    if (*read_only)
        connection = libvirt_open_without_dialog(uri, VIR_CONNECT_RO, NULL);
    if (!connection)
        g_propagate_error(error, g_steal_pointer(&failure));
    return connection;
}

/* libvirt calls note_error() on the thread whose call has failed, so each thread has its own
 * flag. */
static _Thread_local bool proxy_connection_is_lost;

static void note_error(void *data, virError *cause)
{
    proxy_connection_is_lost |= libvirt_error_is_lost_proxy_connection(cause);
}

/* This prefers the URI that libvirt reports, since the given one may be an alias or NULL. */
static LibvirtHostInfo read_host_info(virConnect *connection, const char *given_uri)
{
    g_autofree char *resolved_uri = virConnectGetURI(connection);
    const char *uri = resolved_uri ? resolved_uri : given_uri;
    g_autofree char *jump_host = libvirt_uri_jump_host(uri);

    return (LibvirtHostInfo){
        .remote = libvirt_uri_names_host(uri),
        .simulated = g_strcmp0(virConnectGetType(connection), "TEST") == 0,
        .jump_host = g_intern_string(jump_host),
    };
}

static virConnect *open_extra(const char *uri, bool *read_only, GError **error)
{
    static atomic_uint n_opening;
    const unsigned needed = ++n_opening * DESCRIPTORS_PER_EXTRA_CONNECTION + DESCRIPTORS_KEPT_FREE;
    virConnect *connection = resources_check_descriptors(needed, error)
                                 ? open_with_most_rights(uri, read_only, error)
                                 : NULL;

    n_opening--;
    return connection;
}

static void pooled_open(LibvirtHost *host, PooledConnection *pooled)
{
    const ptrdiff_t index = pooled - host->connections;
    const bool is_extra = index != 0 && index != N_QUERY_CONNECTIONS;
    bool read_only = index != 0 && host->read_only;

    g_clear_error(&pooled->failure);
    pooled->connection = is_extra ? open_extra(host->uri, &read_only, &pooled->failure)
                                  : open_with_most_rights(host->uri, &read_only, &pooled->failure);
    if (!pooled->connection) {
        const bool remote = pooled->host_info.remote || libvirt_uri_names_host(host->uri);
        pooled->retry_time =
            g_get_monotonic_time() + (remote ? REMOTE_RETRY_PAUSE : LOCAL_RETRY_PAUSE);
        return;
    }

    virConnSetErrorFunc(pooled->connection, NULL, note_error);
    pooled->host_info = read_host_info(pooled->connection, host->uri);
    pooled->host_info.read_only = read_only;
    if (host->use_events)
        virConnectSetKeepAlive(pooled->connection, KEEPALIVE_SECONDS, KEEPALIVE_COUNT);
    if (pooled != &host->connections[0])
        return;

    g_autofree char *uri =
        pooled->host_info.simulated ? NULL : virConnectGetURI(pooled->connection);
    host->daemon_uri = g_intern_string(uri);
    host->read_only = read_only;
    if (host->use_events) {
        pooled->subscription = libvirt_events_subscribe(pooled->connection, &host->sink);
        host->has_events = libvirt_events_are_complete(pooled->subscription);
    }
    if (pooled->has_connected)
        libvirt_events_post_connection(&host->sink);
    pooled->has_connected = true;
}

static void pooled_close(PooledConnection *pooled)
{
    g_clear_pointer(&pooled->subscription, libvirt_events_unsubscribe);
    g_clear_pointer(&pooled->connection, virConnectClose);
}

static bool is_dead(virConnect *connection)
{
    return virConnectIsAlive(connection) == 0;
}

static virConnect *pooled_connect(LibvirtHost *host, PooledConnection *pooled,
                                  LibvirtHostInfo *host_info, GError **error)
{
    HOLD_LOCK(&pooled->lock);

    if (host->disconnected) {
        g_set_error(error, PASSING_ERROR, REASON_UNREACHABLE, "The client is closing.");
        return NULL;
    }
    if (pooled->connection && is_dead(pooled->connection))
        pooled_close(pooled);
    if (!pooled->connection && g_get_monotonic_time() >= pooled->retry_time)
        pooled_open(host, pooled);
    if (!pooled->connection) {
        g_propagate_error(error, g_error_copy(pooled->failure));
        return NULL;
    }

    *host_info = pooled->host_info;
    host_info->has_events = host->has_events;
    virConnectRef(pooled->connection);
    return pooled->connection;
}

static void lock_and_close(PooledConnection *pooled)
{
    HOLD_LOCK(&pooled->lock);
    pooled_close(pooled);
}

typedef enum {
    CALL_SUCCEEDED,
    CALL_FAILED,
    CALL_NOT_CONNECTED,
} CallOutcome;

static CallOutcome pooled_call(LibvirtHost *host, PooledConnection *pooled, LibvirtCallFunc func,
                               void *data, GError **error)
{
    for (bool is_retry = false;; is_retry = true) {
        LibvirtHostInfo host_info;
        g_autoptr(virConnect) connection = pooled_connect(host, pooled, &host_info, error);
        if (!connection)
            return CALL_NOT_CONNECTED;

        proxy_connection_is_lost = false;
        const bool done = func(connection, &host_info, data, error);
        const bool must_reconnect = proxy_connection_is_lost;
        if (must_reconnect)
            lock_and_close(pooled);
        if (done)
            return CALL_SUCCEEDED;
        if (is_retry || !(must_reconnect || is_dead(connection)))
            return CALL_FAILED;
        g_clear_error(error);
    }
}

/* Every call does this first, whichever connection it goes on to use. That brings the events back
 * after the first connection was cut. */
static bool connect_first_connection(LibvirtHost *host, LibvirtHostInfo *host_info, GError **error)
{
    g_autoptr(virConnect) connection =
        pooled_connect(host, &host->connections[0], host_info, error);
    return connection != NULL;
}

/* Gives a connection that can be taken now. If there is none, it sets *retry_time to when one may
 * become usable without being returned, or to G_MAXINT64. */
static PooledConnection *first_usable(const Pool *pool, int64_t *retry_time)
{
    const int64_t now = g_get_monotonic_time();

    for (int i = 0; i < pool->count; i++) {
        PooledConnection *pooled = &pool->connections[i];
        if (i > 0 && now < pooled->retry_time) {
            /* This one could not be opened, so callers make do with those before it. */
            *retry_time = pooled->retry_time;
            return NULL;
        }
        if (!pooled->is_taken)
            return pooled;
        *retry_time = pooled->taken_time + pool->wait_before_next;
        if (now < *retry_time)
            return NULL;
    }
    *retry_time = G_MAXINT64;
    return NULL;
}

/* Blocks until a connection of the pool can be used. */
static PooledConnection *take_connection(LibvirtHost *host, const Pool *pool)
{
    HOLD_LOCK(&host->lock);
    TicketQueue *queue = pool->queue;
    const unsigned ticket = queue->next_ticket++;
    int64_t retry_time = 0;
    PooledConnection *pooled = NULL;

    while (ticket != queue->now_serving)
        g_cond_wait(&host->changed, &host->lock);
    while (!(pooled = first_usable(pool, &retry_time))) {
        if (retry_time == G_MAXINT64)
            g_cond_wait(&host->changed, &host->lock);
        else
            g_cond_wait_until(&host->changed, &host->lock, retry_time);
    }

    pooled->is_taken = true;
    pooled->taken_time = g_get_monotonic_time();
    queue->now_serving++;
    g_cond_broadcast(&host->changed);
    return pooled;
}

static void return_connection(LibvirtHost *host, PooledConnection *pooled)
{
    HOLD_LOCK(&host->lock);
    pooled->is_taken = false;
    g_cond_broadcast(&host->changed);
}

static Pool pool_for(LibvirtHost *host, LibvirtPool kind, const LibvirtHostInfo *host_info)
{
    if (kind == POOL_AGENT)
        return (Pool){ &host->connections[N_QUERY_CONNECTIONS], MAX_AGENT_CALLS,
                       .queue = &host->queues[kind] };
    return (Pool){
        .queue = &host->queues[kind],
        .connections = host->connections,
        .count = N_QUERY_CONNECTIONS,
        .wait_before_next = host_info->remote ? REMOTE_QUERY_WAIT : 0,
    };
}

bool libvirt_host_call(LibvirtHost *host, LibvirtPool kind, LibvirtCallFunc func, void *data,
                       GError **error)
{
    LibvirtHostInfo host_info;

    if (!connect_first_connection(host, &host_info, error))
        return false;
    /* The test driver has no socket, and would give a second connection VMs of its own. */
    if (host_info.simulated)
        return pooled_call(host, &host->connections[0], func, data, error) == CALL_SUCCEEDED;

    /* An extra connection may fail to open, for lack of descriptors or because the host limits
     * logins. The call then waits for one of the others. */
    const Pool pool = pool_for(host, kind, &host_info);
    for (;;) {
        PooledConnection *pooled = take_connection(host, &pool);
        const CallOutcome outcome = pooled_call(host, pooled, func, data, error);

        return_connection(host, pooled);
        if (outcome != CALL_NOT_CONNECTED || pooled == pool.connections || host->disconnected)
            return outcome == CALL_SUCCEEDED;
        g_clear_error(error);
    }
}

typedef struct {
    WorkerJob job;
    LibvirtHost *host;
} DisconnectJob;

static void close_connections(WorkerJob *job)
{
    LibvirtHost *host = ((DisconnectJob *)job)->host;

    for (int i = 1; i < N_CONNECTIONS; i++)
        lock_and_close(&host->connections[i]);

    /* Ending the subscription is a call, so it must wait until the connection is free. */
    PooledConnection *first =
        take_connection(host, &(Pool){ host->connections, 1, .queue = &host->closing_queue });
    lock_and_close(first);
    return_connection(host, first);
}

static void free_disconnection(WorkerJob *job)
{
    libvirt_host_unref(((DisconnectJob *)job)->host);
    g_free(job);
}

void libvirt_host_disconnect(LibvirtHost *host)
{
    static const WorkerJobType type = { .run = close_connections, .free = free_disconnection };
    DisconnectJob *disconnection = g_new(DisconnectJob, 1);

    *disconnection = (DisconnectJob){ .job.type = &type, .host = libvirt_host_ref(host) };
    host->disconnected = true;
    workers_submit_cleanup(host->sink.workers, &disconnection->job);
}

virDomain *libvirt_look_up_domain(virConnect *connection, const char *uuid, GError **error)
{
    virDomain *domain = virDomainLookupByUUIDString(connection, uuid);
    if (!domain)
        libvirt_set_error_from_last_call(error, "look the VM up");
    return domain;
}
