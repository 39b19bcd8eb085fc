/* Sets up and takes down a connection, and passes each event to the VMs that it concerns. */
#include "hypervisors/libvirt/connection.h"

#include "hypervisors/libvirt/find.h"
#include "hypervisors/libvirt/vm-ask.h"
#include "hypervisors/libvirt/vm-look.h"
#include "loop/resources.h"

/* One thread each for libvirt's events, for GLib's thread pools and for cleaning up, and a worker
 * in each pool. */
enum {
    THREADS_NEEDED = 3 + N_POOLS
};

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
    const GPtrArray *vms = libvirt_vms_with_mac(data, &neighbour->mac);

    for (unsigned i = 0; vms && i < vms->len; i++)
        libvirt_vm_handle_neighbour(vms->pdata[i], neighbour);
}

static void on_answer(const ReceivedAnswer *received, void *data)
{
    const GPtrArray *vms = libvirt_vms_with_mac(data, &received->answer.mac);

    for (unsigned i = 0; vms && i < vms->len; i++)
        libvirt_vm_handle_answer(vms->pdata[i], received);
}

static void on_remote_table(const GArray *table, void *data)
{
    const Connection *connection = data;
    GHashTableIter iterator;

    g_hash_table_iter_init(&iterator, connection->vms);
    for (Vm *vm; next_vm(&iterator, &vm);)
        libvirt_vm_handle_remote_table(vm, table);
}

Connection *libvirt_connection_open(const Endpoint *endpoint, GError **error)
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
    connection->vms_by_mac =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);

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
    g_hash_table_unref(connection->vms_by_mac);
    g_free(connection);
    task_give_true(task);
}

void libvirt_connection_close(Connection *connection, GTask *task)
{
    libvirt_find_abandon_all(connection);
    connection->closing = task;
    libvirt_asker_free(connection->asker);
    libvirt_host_monitor_free(connection->monitor);
    libvirt_agent_queue_free(connection->agent_queue);
    libvirt_host_disconnect(connection->host);
    workers_close(connection->workers, on_workers_closed, connection);
}
