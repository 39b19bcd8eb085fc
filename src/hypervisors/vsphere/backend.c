/* The back end for vCenter and ESXi. One subscription keeps a copy of the server's inventory, and
 * finds and looks are answered from that. They wait while the copy is not current. */
#include "hypervisors/backend.h"

#include "hypervisors/vsphere/find.h"
#include "hypervisors/vsphere/login.h"
#include "hypervisors/vsphere/vm.h"

enum {
    /* The server announces every change, so a look on a timer has nothing to add. */
    LOOK_PAUSE_MS = 60000
};

static void on_updated(void *data)
{
    Connection *connection = data;
    VsphereInventory *inventory = vsphere_subscription_inventory(connection->subscription);

    vsphere_vms_update(connection, inventory);
    if (inventory->summaries_changed)
        connection->endpoint->inventory_changed(connection->endpoint->data);
    vsphere_finds_answer(connection, inventory);
}

static void on_lost(void *data, const GError *error)
{
    vsphere_vms_update(data, NULL);
    vsphere_finds_note_lost_session(data, error);
}

/* If nothing needs the subscription now, the next search starts it. */
static void on_pause_ended(void *data)
{
    Connection *connection = data;

    vsphere_finds_forget_repeated(connection);
    if (g_hash_table_size(connection->vms) > 0 || connection->finds.length > 0)
        vsphere_subscription_catch_up(connection->subscription);
}

static char *normalize_uri(const char *uri, const Settings *settings)
{
    return vsphere_url(uri, settings, NULL);
}

static Connection *open_connection(const Endpoint *endpoint, GError **error)
{
    VsphereSession *session = vsphere_session_new(endpoint, error);
    if (!session)
        return NULL;

    Connection *connection = g_new0(Connection, 1);
    const VsphereSubscriptionListener listener = { on_updated, on_lost, on_pause_ended,
                                                   connection };

    connection->endpoint = endpoint;
    connection->session = session;
    connection->subscription = vsphere_subscription_new(session, endpoint->loop, &listener);
    connection->vms = g_hash_table_new(g_str_hash, g_str_equal);
    connection->repeated = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    timer_init(&connection->forget_repeated, endpoint->loop, vsphere_finds_forget_repeated,
               connection);
    return connection;
}

static void close_connection(Connection *connection, GTask *task)
{
    vsphere_finds_fail_for_closing(connection);
    vsphere_subscription_free(connection->subscription);
    vsphere_session_close(connection->session, task);
    timer_stop(&connection->forget_repeated);
    g_hash_table_unref(connection->repeated);
    g_hash_table_unref(connection->vms);
    g_free(connection);
}

const Backend vsphere_backend = {
    .poll_interval = {
        [TOPIC_MACHINE] = { LOOK_PAUSE_MS, LOOK_PAUSE_MS },
        [TOPIC_AGENT] = { LOOK_PAUSE_MS, LOOK_PAUSE_MS },
        [TOPIC_ROUTES] = { LOOK_PAUSE_MS, LOOK_PAUSE_MS },
    },
    .unnamed_interfaces = true,
    .marks_tentative = true,
    .normalize_uri = normalize_uri,
    .open = open_connection,
    .find = vsphere_find,
    .attach = vsphere_vm_attach,
    .look = vsphere_vm_look,
    .detach = vsphere_vm_detach,
    .close = close_connection,
};
