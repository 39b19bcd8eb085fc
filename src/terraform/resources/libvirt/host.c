/* The connection that the resources share, and how its failures are reported. */
#include "terraform/resources/libvirt/host.h"

#include "core/text.h"
#include "hypervisors/libvirt/uri.h"

/* Less than a daemon takes to restart. */
#define ANSWER_LIFE (100 * G_TIME_SPAN_MILLISECOND)

struct Host {
    char *uri;
    GuestipClient *client;
    GMutex storage_lock;
    GMutex network_lock;

    GMutex lock; /* guards the rest */
    virConnect *connection;
    gint64 answer_expiry;
    xmlDoc *capabilities;
};

Host *host_new(const char *uri, GuestipClient *client)
{
    Host *host = g_new0(Host, 1);

    host->uri = g_strdup(uri);
    host->client = client;
    g_mutex_init(&host->storage_lock);
    g_mutex_init(&host->network_lock);
    g_mutex_init(&host->lock);
    return host;
}

static void close_connection(void *connection)
{
    virConnectClose(connection);
}

void host_free(void *data)
{
    Host *host = data;

    guestip_client_free(host->client);
    g_clear_pointer(&host->connection, close_connection);
    g_clear_pointer(&host->capabilities, xmlFreeDoc);
    g_mutex_clear(&host->storage_lock);
    g_mutex_clear(&host->network_lock);
    g_mutex_clear(&host->lock);
    g_free(host->uri);
    g_free(host);
}

static void open_in_thread(GTask *task, void *source, void *uri, GCancellable *cancellable)
{
    GError *error = NULL;
    virConnect *connection = libvirt_open(uri, 0, &error);

    if (connection)
        g_task_return_pointer(task, connection, close_connection);
    else
        g_task_return_error(task, error);
}

/* A host that does not answer blocks libvirt for minutes, which Ctrl-C must not wait for. */
static virConnect *open_cancellably(const char *uri, GCancellable *cancellable, GError **error)
{
    g_autoptr(GTask) task = g_task_new(NULL, cancellable, NULL, NULL);

    libvirt_prepare(GUESTIP_LIBVIRT_EVENTS_NONE);
    g_task_set_task_data(task, g_strdup(uri), g_free);
    g_task_set_return_on_cancel(task, true);
    g_task_run_in_thread_sync(task, open_in_thread);
    return g_task_propagate_pointer(task, error);
}

/* Only a round trip tells that the daemon has not been restarted since the last use. Every call
 * queues behind it, so a burst of them shares one. */
static bool still_answers(Host *host)
{
    const gint64 now = g_get_monotonic_time();
    unsigned long version = 0;

    if (now < host->answer_expiry)
        return true;
    if (virConnectGetLibVersion(host->connection, &version) < 0)
        return false;
    host->answer_expiry = now + ANSWER_LIFE;
    return true;
}

virConnect *host_connect(TfCall *call)
{
    Host *host = call->provider;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&host->lock);
    g_autoptr(GError) error = NULL;

    if (!host->uri) {
        tf_error(call, NULL, "The libvirt host is not known yet",
                 "The provider's uri depends on a resource that has yet to be applied. Apply that "
                 "one first, with -target.");
        return NULL;
    }
    if (host->connection && !still_answers(host))
        g_clear_pointer(&host->connection, close_connection);
    if (!host->connection)
        host->connection = open_cancellably(host->uri, call->cancellable, &error);
    if (!host->connection) {
        report_error(call, NULL, "Cannot connect to libvirt", error);
        return NULL;
    }
    virConnectRef(host->connection);
    return host->connection;
}

const xmlNode *host_capabilities(TfCall *call, virConnect *connection)
{
    Host *host = call->provider;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&host->lock);

    if (!host->capabilities)
        host->capabilities =
            take_description(call, virConnectGetCapabilities(connection), "capabilities");
    return xmlDocGetRootElement(host->capabilities);
}

GuestipClient *host_client(const TfCall *call)
{
    const Host *host = call->provider;

    return host->client;
}

GMutexLocker *host_lock_storage(const TfCall *call)
{
    Host *host = call->provider;

    return g_mutex_locker_new(&host->storage_lock);
}

GMutexLocker *host_lock_networks(const TfCall *call)
{
    Host *host = call->provider;

    return g_mutex_locker_new(&host->network_lock);
}

bool last_error_is(virErrorNumber code)
{
    return virGetLastErrorCode() == (int)code;
}

bool report_libvirt(TfCall *call, const char *path, const char *doing, ...)
{
    va_list arguments;

    va_start(arguments, doing);
    g_autofree char *action = g_strdup_vprintf(doing, arguments);
    va_end(arguments);

    g_autofree char *summary = g_strconcat("Cannot ", action, NULL);
    return tf_error(call, path, summary, "libvirt says: %s", virGetLastErrorMessage());
}

bool report_error(TfCall *call, const char *path, const char *summary, const GError *error)
{
    return tf_error(call, path, summary, "%s", error->message);
}

bool report_name_taken(TfCall *call, const char *kind, const char *name, const char *import_id,
                       const char *removal)
{
    const Host *host = call->provider;
    g_autofree char *uri = uri_for_display(host->uri);
    g_autofree char *id = text_shell_word(import_id);

    return tf_error(call, "name", "The name is taken",
                    "A %s named \"%s\" exists, and was left untouched. It may be left over from an "
                    "apply that was killed, and then be incomplete. Choose another name, or import "
                    "it:\n  terraform import %s.NAME %s\nor remove it, at the prompt of virsh -c "
                    "%s:\n  %s",
                    kind, name, call->resource->name, id, uri, removal);
}

xmlDoc *take_description(TfCall *call, char *text, const char *root)
{
    g_autofree char *owned = text;
    g_autoptr(GError) error = NULL;

    if (!owned) {
        report_libvirt(call, NULL, "read the %s", root);
        return NULL;
    }
    xmlDoc *document = xml_parse(owned, root, &error);
    if (!document)
        report_error(call, NULL, "Bad reply from libvirt", error);
    return document;
}
