/* What the resources share about their host, and how its failures are reported. */
#include "terraform/providers/libvirt/provider-host.h"

#include "hypervisors/libvirt/connect/uri.h"
#include "terraform/providers/libvirt/connections.h"
#include "terraform/providers/libvirt/session-uri.h"
#include "util/text.h"

struct LibvirtProvider {
    char *uri;
    GuestipClient *client;
    Connections *connections;
    GMutex storage_lock;
    GMutex network_lock;
    GMutex capabilities_lock;
    xmlDoc *capabilities;
    int kept_for_ever; /* atomic */
};

/* The connection of the handler that runs on this thread. */
static _Thread_local virConnect *held_connection;

LibvirtProvider *provider_host_new(const char *uri, GuestipClient *client)
{
    LibvirtProvider *host = g_new0(LibvirtProvider, 1);

    host->uri = g_strdup(uri);
    host->client = client;
    host->connections = connections_new(uri);
    g_mutex_init(&host->storage_lock);
    g_mutex_init(&host->network_lock);
    g_mutex_init(&host->capabilities_lock);
    return host;
}

void provider_host_free(void *data)
{
    LibvirtProvider *host = data;

    if (g_atomic_int_get(&host->kept_for_ever))
        return;
    guestip_client_free(host->client);
    connections_free(host->connections);
    g_clear_pointer(&host->capabilities, xmlFreeDoc);
    g_mutex_clear(&host->storage_lock);
    g_mutex_clear(&host->network_lock);
    g_mutex_clear(&host->capabilities_lock);
    g_free(host->uri);
    g_free(host);
}

void provider_host_keep_for_ever(const TfCall *call)
{
    LibvirtProvider *host = call->provider;

    g_atomic_int_set(&host->kept_for_ever, true);
}

const char *provider_host_uri(const TfCall *call)
{
    const LibvirtProvider *host = call->provider;

    return host->uri;
}

static void report_no_connection(TfCall *call, const GError *error)
{
    g_autofree char *system_uri = session_uri_to_system(provider_host_uri(call));

    tf_error(call, NULL, "Cannot connect to libvirt", "%s%s", error->message,
             system_uri ? " If dmacvicar/libvirt wrote this state, its objects are in the system's "
                          "daemon: use /system in the uri, as in qemu:///system."
                        : "");
}

virConnect *provider_host_connect(TfCall *call)
{
    LibvirtProvider *host = call->provider;
    const bool is_first = !held_connection;
    g_autoptr(GError) error = NULL;

    if (!host->uri) {
        tf_error(call, NULL, "The libvirt host is not known yet",
                 "The provider's uri depends on a resource that has yet to be applied. Apply that "
                 "one first, with -target.");
        return NULL;
    }
    held_connection = connections_take(host->connections, held_connection, &error);
    if (!held_connection) {
        report_no_connection(call, error);
        return NULL;
    }
    /* An interrupted handler may connect again to clean up, but it starts nothing new. */
    if (is_first && g_cancellable_is_cancelled(call->cancellable)) {
        tf_error(call, NULL, "Interrupted", "Nothing was changed.");
        return NULL;
    }
    virConnectRef(held_connection);
    return held_connection;
}

void provider_host_disconnect(const TfCall *call)
{
    const LibvirtProvider *host = call->provider;

    if (held_connection)
        connections_give_back(host->connections, g_steal_pointer(&held_connection));
}

GTimeSpan provider_host_silence(const TfCall *call)
{
    const LibvirtProvider *host = call->provider;

    return host->uri ? connections_silence(host->connections) : 0;
}

const xmlNode *provider_host_capabilities(TfCall *call, virConnect *connection)
{
    LibvirtProvider *host = call->provider;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&host->capabilities_lock);

    if (!host->capabilities)
        host->capabilities =
            take_description(call, virConnectGetCapabilities(connection), "capabilities");
    return xmlDocGetRootElement(host->capabilities);
}

GuestipClient *provider_host_client(const TfCall *call)
{
    const LibvirtProvider *host = call->provider;

    return host->client;
}

GMutexLocker *provider_host_lock_storage(const TfCall *call)
{
    LibvirtProvider *host = call->provider;

    return g_mutex_locker_new(&host->storage_lock);
}

GMutexLocker *provider_host_lock_networks(const TfCall *call)
{
    LibvirtProvider *host = call->provider;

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
    const LibvirtProvider *host = call->provider;
    g_autofree char *uri = libvirt_uri_for_display(host->uri);
    g_autofree char *id = text_shell_word(import_id);
    g_autofree char *or_remove =
        removal
            ? g_strdup_printf("\nor remove it, at the prompt of virsh -c %s:\n  %s", uri, removal)
            : g_strdup("");

    return tf_error(call, "name", "The name is taken",
                    "A %s named \"%s\" exists, and was left untouched. Choose another name, or "
                    "import it:\n  terraform import %s.NAME %s%s",
                    kind, name, call->resource->name, id, or_remove);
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
