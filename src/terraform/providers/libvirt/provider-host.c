/* What the resources of one provider block share. */
#include "terraform/providers/libvirt/provider-host.h"

#include "terraform/providers/libvirt/connections.h"
#include "terraform/providers/libvirt/diagnostics.h"

struct LibvirtProvider {
    char *uri;
    GuestipClient *client;
    Connections *connections;
    GMutex storage_lock;
    GMutex network_lock;
    GMutex capabilities_lock;
    xmlDoc *capabilities;
    int kept_for_ever; /* atomic */
    int was_reached;   /* atomic */
};

/* The connection of the handler that runs on this thread. */
static _Thread_local virConnect *held_connection;

LibvirtProvider *provider_host_new(const char *uri, GuestipClient *client)
{
    LibvirtProvider *provider = g_new0(LibvirtProvider, 1);

    provider->uri = g_strdup(uri);
    provider->client = client;
    provider->connections = connections_new(uri);
    g_mutex_init(&provider->storage_lock);
    g_mutex_init(&provider->network_lock);
    g_mutex_init(&provider->capabilities_lock);
    return provider;
}

void provider_host_free(void *data)
{
    LibvirtProvider *provider = data;

    if (g_atomic_int_get(&provider->kept_for_ever))
        return;
    guestip_client_free(provider->client);
    connections_free(provider->connections);
    g_clear_pointer(&provider->capabilities, xmlFreeDoc);
    g_mutex_clear(&provider->storage_lock);
    g_mutex_clear(&provider->network_lock);
    g_mutex_clear(&provider->capabilities_lock);
    g_free(provider->uri);
    g_free(provider);
}

void provider_host_keep_for_ever(const TfCall *call)
{
    LibvirtProvider *provider = call->provider;

    g_atomic_int_set(&provider->kept_for_ever, true);
}

char *provider_host_system_uri(const TfCall *call)
{
    const LibvirtProvider *provider = call->provider;
    const char *uri = provider->uri;
    const GUriFlags flags = G_URI_FLAGS_ENCODED | G_URI_FLAGS_PARSE_RELAXED;
    g_autoptr(GUri) parts = uri ? g_uri_parse(uri, flags, NULL) : NULL;

    if (!parts || !g_str_equal(g_uri_get_path(parts), "/session"))
        return NULL;
    return g_uri_join(flags, g_uri_get_scheme(parts), g_uri_get_userinfo(parts),
                      g_uri_get_host(parts) ?: "", g_uri_get_port(parts), "/system",
                      g_uri_get_query(parts), NULL);
}

static void report_no_connection(TfCall *call, const GError *error)
{
    g_autofree char *system_uri = provider_host_system_uri(call);

    tf_error(call, NULL, "Cannot connect to libvirt", "%s%s", error->message,
             system_uri ? " If dmacvicar/libvirt wrote this state, its objects are in the system's "
                          "daemon: use /system in the uri, as in qemu:///system."
                        : "");
}

virConnect *provider_host_connect(TfCall *call)
{
    LibvirtProvider *provider = call->provider;
    const bool is_first = !held_connection;
    g_autoptr(GError) error = NULL;

    if (!provider->uri) {
        tf_error(call, NULL, "The libvirt host is not known yet",
                 "The provider's uri depends on a resource that has yet to be applied. Apply that "
                 "one first, with -target.");
        return NULL;
    }
    held_connection = connections_take(provider->connections, held_connection, &error);
    if (!held_connection) {
        report_no_connection(call, error);
        return NULL;
    }
    g_atomic_int_set(&provider->was_reached, true);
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
    const LibvirtProvider *provider = call->provider;

    if (held_connection)
        connections_give_back(provider->connections, g_steal_pointer(&held_connection));
}

bool provider_host_was_reached(const TfCall *call)
{
    LibvirtProvider *provider = call->provider;

    return g_atomic_int_get(&provider->was_reached);
}

GTimeSpan provider_host_silence(const TfCall *call)
{
    const LibvirtProvider *provider = call->provider;

    return provider->uri ? connections_silence(provider->connections) : 0;
}

const xmlNode *provider_host_capabilities(TfCall *call, virConnect *connection)
{
    LibvirtProvider *provider = call->provider;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&provider->capabilities_lock);

    if (!provider->capabilities)
        provider->capabilities =
            parse_libvirt_xml(call, virConnectGetCapabilities(connection), "capabilities");
    return xmlDocGetRootElement(provider->capabilities);
}

GuestipClient *provider_host_client(const TfCall *call)
{
    const LibvirtProvider *provider = call->provider;

    return provider->client;
}

GMutexLocker *provider_host_lock_storage(const TfCall *call)
{
    LibvirtProvider *provider = call->provider;

    return g_mutex_locker_new(&provider->storage_lock);
}

GMutexLocker *provider_host_lock_networks(const TfCall *call)
{
    LibvirtProvider *provider = call->provider;

    return g_mutex_locker_new(&provider->network_lock);
}
