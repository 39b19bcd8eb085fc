/* One libvirt host, as the workers share it.
 *
 * A connection carries one call at a time. With libvirt 9.0, a call that shares one with hung calls
 * can stall for seconds; and before 10.4, losing a shared one can crash the process
 * (CVE-2024-4418). The first links are for queries, and the very first also has the events; the
 * rest are for agents. Each is opened when it is first needed. */
#include "hypervisors/libvirt/host.h"

#include "hypervisors/libvirt/connect/errors.h"
#include "hypervisors/libvirt/connect/uri.h"
#include "hypervisors/libvirt/polkit.h"
#include "util/lock.h"
#include "util/reason.h"

#include <stdatomic.h>

enum {
    N_LINKS = MAX_QUERIES + MAX_AGENT_CALLS,
    KEEPALIVE_SECONDS = 5,
    KEEPALIVE_COUNT = 3,
};

/* How long a failure to connect stands for all callers. Each attempt may start an ssh. */
#define LOCAL_RETRY_PAUSE MILLISECONDS(50)
#define REMOTE_RETRY_PAUSE SECONDS(1)

/* On another host each connection may be an ssh login, which firewalls ration. So queries take
 * turns on one link, unless it is held this long, as by a VM whose QEMU is stuck. */
#define REMOTE_QUERY_PATIENCE SECONDS(2)

typedef struct {
    GMutex lock; /* held while connecting */
    virConnect *connection;
    LibvirtHostInfo host_info;
    EventSubscription *subscription;
    GError *failure;
    _Atomic int64_t retry_time;
    bool has_connected;

    /* Under the host's lock: */
    bool is_taken;
    int64_t taken_time;
} Link;

/* Links go to callers in the order of asking, so that a busy thread cannot starve the others. */
typedef struct {
    unsigned next_ticket;
    unsigned now_serving;
} Line;

/* The links that a caller may use, in order of preference. */
typedef struct {
    Link *links;
    int count;
    int64_t patience; /* how long a link must have been held for the next to be used */
    Line *line;
} Pool;

struct LibvirtHost {
    char *uri;
    bool use_events;
    EventSink sink;
    NetworkCache *networks;
    _Atomic(const char *) daemon_uri; /* interned */
    atomic_bool read_only;            /* as the first link found */
    atomic_bool has_events;
    atomic_bool disconnected;

    GMutex lock;
    GCond changed;
    Line lines[N_POOLS];
    Line closing_line;
    Link links[N_LINKS];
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
    for (int i = 0; i < N_LINKS; i++)
        g_mutex_init(&host->links[i].lock);
    return host;
}

LibvirtHost *libvirt_host_ref(LibvirtHost *host)
{
    return g_atomic_rc_box_acquire(host);
}

static void host_clear(void *data)
{
    LibvirtHost *host = data;

    for (int i = 0; i < N_LINKS; i++) {
        g_mutex_clear(&host->links[i].lock);
        g_clear_error(&host->links[i].failure);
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

/* If *read_only is set already, more is not tried for. */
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

/* libvirt reports an error on the thread whose call failed. */
static _Thread_local bool proxy_connection_is_lost;

static void note_error(void *data, virError *cause)
{
    proxy_connection_is_lost |= libvirt_error_is_lost_proxy_connection(cause);
}

/* Goes by the URI that libvirt settled on, as ours may be an alias or none. */
static LibvirtHostInfo survey(virConnect *connection, const char *given_uri)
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

static void link_open(LibvirtHost *host, Link *link)
{
    bool read_only = link != &host->links[0] && host->read_only;

    g_clear_error(&link->failure);
    link->connection = open_with_most_rights(host->uri, &read_only, &link->failure);
    if (!link->connection) {
        const bool remote = link->host_info.remote || libvirt_uri_names_host(host->uri);
        link->retry_time =
            g_get_monotonic_time() + (remote ? REMOTE_RETRY_PAUSE : LOCAL_RETRY_PAUSE);
        return;
    }

    virConnSetErrorFunc(link->connection, NULL, note_error);
    link->host_info = survey(link->connection, host->uri);
    link->host_info.read_only = read_only;
    if (host->use_events)
        virConnectSetKeepAlive(link->connection, KEEPALIVE_SECONDS, KEEPALIVE_COUNT);
    if (link != &host->links[0])
        return;

    g_autofree char *uri = link->host_info.simulated ? NULL : virConnectGetURI(link->connection);
    host->daemon_uri = g_intern_string(uri);
    host->read_only = read_only;
    if (host->use_events) {
        link->subscription = libvirt_events_subscribe(link->connection, &host->sink);
        host->has_events = libvirt_events_are_complete(link->subscription);
    }
    if (link->has_connected)
        libvirt_events_post_connection(&host->sink);
    link->has_connected = true;
}

static void link_close(Link *link)
{
    g_clear_pointer(&link->subscription, libvirt_events_unsubscribe);
    g_clear_pointer(&link->connection, virConnectClose);
}

static bool is_dead(virConnect *connection)
{
    return virConnectIsAlive(connection) == 0;
}

static virConnect *link_connect(LibvirtHost *host, Link *link, LibvirtHostInfo *host_info,
                                GError **error)
{
    HOLD_LOCK(&link->lock);

    if (host->disconnected) {
        g_set_error(error, PASSING_ERROR, REASON_UNREACHABLE, "The client is closing.");
        return NULL;
    }
    if (link->connection && is_dead(link->connection))
        link_close(link);
    if (!link->connection && g_get_monotonic_time() >= link->retry_time)
        link_open(host, link);
    if (!link->connection) {
        g_propagate_error(error, g_error_copy(link->failure));
        return NULL;
    }

    *host_info = link->host_info;
    host_info->has_events = host->has_events;
    virConnectRef(link->connection);
    return link->connection;
}

static void lock_and_close(Link *link)
{
    HOLD_LOCK(&link->lock);
    link_close(link);
}

typedef enum {
    CALL_SUCCEEDED,
    CALL_FAILED,
    CALL_NOT_CONNECTED,
} CallOutcome;

static CallOutcome link_call(LibvirtHost *host, Link *link, LibvirtCallFunc func, void *data,
                             GError **error)
{
    for (bool is_retry = false;; is_retry = true) {
        LibvirtHostInfo host_info;
        g_autoptr(virConnect) connection = link_connect(host, link, &host_info, error);
        if (!connection)
            return CALL_NOT_CONNECTED;

        proxy_connection_is_lost = false;
        const bool done = func(connection, &host_info, data, error);
        const bool is_spoiled = proxy_connection_is_lost;
        if (is_spoiled)
            lock_and_close(link);
        if (done)
            return CALL_SUCCEEDED;
        if (is_retry || !(is_spoiled || is_dead(connection)))
            return CALL_FAILED;
        g_clear_error(error);
    }
}

/* Also brings the events back after a cut, whichever link the caller goes on to use. */
static bool connect_first_link(LibvirtHost *host, LibvirtHostInfo *host_info, GError **error)
{
    g_autoptr(virConnect) connection = link_connect(host, &host->links[0], host_info, error);
    return connection != NULL;
}

/* With NULL, also gives the time at which the answer may change without a link being returned. */
static Link *first_usable(const Pool *pool, int64_t *retry_time)
{
    const int64_t now = g_get_monotonic_time();

    for (int i = 0; i < pool->count; i++) {
        Link *link = &pool->links[i];
        if (i > 0 && now < link->retry_time) {
            /* It could not be opened, so callers make do with the links before it. */
            *retry_time = link->retry_time;
            return NULL;
        }
        if (!link->is_taken)
            return link;
        *retry_time = link->taken_time + pool->patience;
        if (now < *retry_time)
            return NULL;
    }
    *retry_time = G_MAXINT64;
    return NULL;
}

/* Blocks until a link of the pool can be used. */
static Link *take_link(LibvirtHost *host, const Pool *pool)
{
    HOLD_LOCK(&host->lock);
    Line *line = pool->line;
    const unsigned ticket = line->next_ticket++;
    int64_t retry_time = 0;
    Link *link = NULL;

    while (ticket != line->now_serving)
        g_cond_wait(&host->changed, &host->lock);
    while (!(link = first_usable(pool, &retry_time))) {
        if (retry_time == G_MAXINT64)
            g_cond_wait(&host->changed, &host->lock);
        else
            g_cond_wait_until(&host->changed, &host->lock, retry_time);
    }

    link->is_taken = true;
    link->taken_time = g_get_monotonic_time();
    line->now_serving++;
    g_cond_broadcast(&host->changed);
    return link;
}

static void return_link(LibvirtHost *host, Link *link)
{
    HOLD_LOCK(&host->lock);
    link->is_taken = false;
    g_cond_broadcast(&host->changed);
}

static Pool pool_for(LibvirtHost *host, LibvirtPool kind, const LibvirtHostInfo *host_info)
{
    if (kind == POOL_AGENT)
        return (Pool){ &host->links[MAX_QUERIES], MAX_AGENT_CALLS, .line = &host->lines[kind] };
    return (Pool){
        .line = &host->lines[kind],
        .links = host->links,
        .count = MAX_QUERIES,
        .patience = host_info->remote ? REMOTE_QUERY_PATIENCE : 0,
    };
}

bool libvirt_host_call(LibvirtHost *host, LibvirtPool kind, LibvirtCallFunc func, void *data,
                       GError **error)
{
    LibvirtHostInfo host_info;

    if (!connect_first_link(host, &host_info, error))
        return false;
    /* The test driver has no socket, and would give a second connection VMs of its own. */
    if (host_info.simulated)
        return link_call(host, &host->links[0], func, data, error) == CALL_SUCCEEDED;

    /* Descriptors, or the logins that the host allows, may not suffice for one more link. */
    const Pool pool = pool_for(host, kind, &host_info);
    for (;;) {
        Link *link = take_link(host, &pool);
        const CallOutcome outcome = link_call(host, link, func, data, error);

        return_link(host, link);
        if (outcome != CALL_NOT_CONNECTED || link == pool.links || host->disconnected)
            return outcome == CALL_SUCCEEDED;
        g_clear_error(error);
    }
}

typedef struct {
    WorkerJob job;
    LibvirtHost *host;
} Disconnection;

static void close_links(WorkerJob *job)
{
    LibvirtHost *host = ((Disconnection *)job)->host;

    for (int i = 1; i < N_LINKS; i++)
        lock_and_close(&host->links[i]);

    /* Ending the subscription is a call like any other. */
    Link *first = take_link(host, &(Pool){ host->links, 1, .line = &host->closing_line });
    lock_and_close(first);
    return_link(host, first);
}

static void free_disconnection(WorkerJob *job)
{
    libvirt_host_unref(((Disconnection *)job)->host);
    g_free(job);
}

void libvirt_host_disconnect(LibvirtHost *host)
{
    static const WorkerJobType type = { .run = close_links, .free = free_disconnection };
    Disconnection *disconnection = g_new(Disconnection, 1);

    *disconnection = (Disconnection){ .job.type = &type, .host = libvirt_host_ref(host) };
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
