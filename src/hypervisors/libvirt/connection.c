/* The libvirt back end: a connection, its searches, and the news that it passes on to its VMs. */
#include "hypervisors/libvirt/connection.h"

#include "hypervisors/libvirt/look.h"
#include "hypervisors/libvirt/vm.h"
#include "loop/resources.h"

enum {
    /* One for libvirt's events, one for GLib's thread pools, one for cleaning up, and a worker in
     * each pool. */
    THREADS_NEEDED = 3 + N_POOLS,

    /* More than can be under way, so that a VM gets a turn, and its answer, when all those hang. */
    MAX_AGENT_LOOKS = MAX_AGENT_CALLS + 2,
};

typedef struct {
    WorkerJob job;
    LibvirtHost *host;
    char *text;
    FindResult *found;
    GError *error;

    /* The loop's own. */
    Connection *connection;
    GTask *task;
    GList link;
} Search;

static bool search_on_connection(virConnect *connection, const LibvirtHostInfo *host_info,
                                 void *data, GError **error)
{
    Search *search = data;

    search->found = libvirt_find_domains(connection, search->text, error);
    return search->found != NULL;
}

static void run_search(WorkerJob *job)
{
    Search *search = (Search *)job;
    libvirt_host_call(search->host, POOL_QUERY, search_on_connection, search, &search->error);
}

static void finish_search(WorkerJob *job)
{
    Search *search = (Search *)job;

    g_queue_unlink(&search->connection->searches, &search->link);
    if (search->found)
        task_give_find_result(search->task, g_steal_pointer(&search->found));
    else
        task_give_error(search->task, g_steal_pointer(&search->error));
}

static void free_search(WorkerJob *job)
{
    Search *search = (Search *)job;

    g_clear_pointer(&search->found, find_result_free);
    g_clear_error(&search->error);
    libvirt_host_unref(search->host);
    g_free(search->text);
    g_free(search);
}

static void connection_find(Connection *connection, const char *text, GTask *task)
{
    static const WorkerJobType type = { run_search, finish_search, free_search };
    Search *search = g_new(Search, 1);

    *search = (Search){
        .job.type = &type,
        .host = libvirt_host_ref(connection->host),
        .text = g_strdup(text),
        .connection = connection,
        .task = task,
        .link.data = search,
    };
    g_queue_push_tail_link(&connection->searches, &search->link);
    workers_submit(connection->workers, POOL_QUERY, &search->job);
}

static bool next_vm(GHashTableIter *iterator, Vm **vm)
{
    return g_hash_table_iter_next(iterator, NULL, (void **)vm);
}

static void on_event(LibvirtEventKind kind, const char *uuid, void *data)
{
    const Connection *connection = data;
    Vm *vm = g_hash_table_lookup(connection->vms, uuid);
    GHashTableIter iterator;

    if (vm)
        libvirt_vm_handle_event(vm, kind);

    g_hash_table_iter_init(&iterator, connection->vms);
    while (kind == EVENT_CONNECTION && next_vm(&iterator, &vm))
        libvirt_vm_handle_event(vm, kind);

    if (kind == EVENT_CONNECTION || kind == EVENT_DEFINITION || kind == EVENT_BOOTED ||
        kind == EVENT_RESTORED)
        connection->endpoint->inventory_changed(connection->endpoint->data);
}

static void on_leases_changed(const char *bridge, void *data)
{
    const Connection *connection = data;
    GHashTableIter iterator;

    g_hash_table_iter_init(&iterator, connection->vms);
    for (Vm *vm; next_vm(&iterator, &vm);)
        libvirt_vm_handle_lease_change(vm, bridge);
}

static void on_neighbour_changed(const Neighbour *neighbour, void *data)
{
    const Connection *connection = data;
    GHashTableIter iterator;

    g_hash_table_iter_init(&iterator, connection->vms);
    for (Vm *vm; next_vm(&iterator, &vm);)
        libvirt_vm_handle_neighbour(vm, neighbour);
}

static void on_answer(const ReceivedAnswer *received, void *data)
{
    const Connection *connection = data;
    GHashTableIter iterator;

    g_hash_table_iter_init(&iterator, connection->vms);
    for (Vm *vm; next_vm(&iterator, &vm);)
        libvirt_vm_handle_answer(vm, received);
}

static void on_remote_table(const GArray *table, void *data)
{
    const Connection *connection = data;
    GHashTableIter iterator;

    g_hash_table_iter_init(&iterator, connection->vms);
    for (Vm *vm; next_vm(&iterator, &vm);)
        libvirt_vm_handle_remote_table(vm, table);
}

static Connection *connection_open(const Endpoint *endpoint, GError **error)
{
    const GuestipLibvirtEvents events = endpoint->settings->libvirt_events;

    if (!resources_check_threads(THREADS_NEEDED, error))
        return NULL;
    libvirt_prepare(events == GUESTIP_LIBVIRT_EVENTS_CALLER ? LIBVIRT_KEEP_ERROR_HANDLER
                                                            : LIBVIRT_SILENCE_ERRORS);
    if (events == GUESTIP_LIBVIRT_EVENTS_REGISTER)
        libvirt_events_start_loop();

    Connection *connection = g_new0(Connection, 1);
    connection->endpoint = endpoint;
    connection->workers = libvirt_workers_new(endpoint->loop);
    connection->vms = g_hash_table_new(g_str_hash, g_str_equal);

    const EventSink sink = { connection->workers, on_event, connection };
    connection->host =
        libvirt_host_new(endpoint->uri, events != GUESTIP_LIBVIRT_EVENTS_NONE, &sink);
    connection->agent_queue =
        libvirt_agent_queue_new(endpoint->loop, connection->workers, connection->host);

    const HostMonitorListener listener = { on_leases_changed, on_neighbour_changed, connection };
    connection->monitor = libvirt_host_monitor_new(endpoint->loop, connection->workers, &listener);

    const RemoteListener answers = { on_answer, on_remote_table, connection };
    connection->asker = libvirt_asker_new(endpoint, connection->workers, &answers);
    return connection;
}

static void on_workers_closed(void *data)
{
    Connection *connection = data;
    GTask *task = connection->closing;

    libvirt_host_unref(connection->host);
    workers_unref(connection->workers);
    g_hash_table_unref(connection->vms);
    g_free(connection);
    task_give_true(task);
}

static void connection_close(Connection *connection, GTask *task)
{
    for (GList *link; (link = g_queue_pop_head_link(&connection->searches));) {
        const Search *search = link->data;
        task_fail(search->task, REASON_UNREACHABLE, "The client is closing.");
    }

    connection->closing = task;
    libvirt_asker_free(connection->asker);
    libvirt_host_monitor_free(connection->monitor);
    libvirt_agent_queue_free(connection->agent_queue);
    libvirt_host_disconnect(connection->host);
    workers_close(connection->workers, on_workers_closed, connection);
}

const Backend libvirt_backend = {
    .poll_interval = {
        [TOPIC_MACHINE] = { 250, 2000 },
        [TOPIC_AGENT] = { 20, 1000 },
        [TOPIC_WIRE] = { 1000, 5000 },
        [TOPIC_LEASE] = { 100, 1000 },
        [TOPIC_NEIGHBOUR] = { 250, 2000 },
        [TOPIC_ROUTES] = { 100, 1000 },
        [TOPIC_CLOUD_INIT] = { 250, 1000 },
        [TOPIC_KEY_RENEWAL] = { 250, 1000 },
        [TOPIC_HOST_KEYS] = { 250, 1000 },
    },
    .max_agent_calls = MAX_AGENT_LOOKS,
    .open = connection_open,
    .find = connection_find,
    .attach = libvirt_vm_attach,
    .look = libvirt_vm_look,
    .ask = libvirt_vm_ask,
    .relay = libvirt_vm_relay,
    .tunnel_command = libvirt_vm_tunnel_command,
    .detach = libvirt_vm_detach,
    .close = connection_close,
};
