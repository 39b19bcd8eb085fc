/* The engine: what a client's waits share. */
#include "engine/engine.h"

#include "engine/monitor.h"
#include "engine/pacer.h"
#include "engine/settings.h"
#include "engine/uri-scheme.h"

/* Gathers a burst of events, such as many VMs being defined, into one search. */
enum {
    INVENTORY_PAUSE_MS = 5
};

static void host_free(void *data)
{
    Hypervisor *host = data;
    g_hash_table_unref(host->monitors);
    g_hash_table_unref(host->pacers);
    g_free((char *)host->endpoint.uri);
    settings_unref((Settings *)host->endpoint.settings);
    g_free(host);
}

static void on_inventory_changed(void *data)
{
    const Hypervisor *host = data;
    for (const GList *link = host->searches.head; link; link = link->next)
        timer_start_within(link->data, MILLISECONDS(INVENTORY_PAUSE_MS));
}

static const Backend *backend_for(const Engine *engine, const char *uri, GError **error)
{
    if (uri_is_web_address(uri)) {
        g_set_error(error, REASON_ERROR, REASON_UNREACHABLE,
                    "A web address does not say which hypervisor it is. Start the URI with "
                    "proxmox:// or vsphere:// instead.");
        return NULL;
    }
    return engine->load_backend(uri_backend_name(uri), error);
}

/* The host keeps its settings alive, so their address cannot come to mean others. */
static char *host_key(const Backend *backend, const char *uri, const Settings *settings)
{
    g_autofree char *place = backend->normalize_uri ? backend->normalize_uri(uri, settings) : NULL;

    if (place)
        return g_strdup_printf("%p %p at %s", (void *)settings, (void *)backend, place);
    return g_strdup_printf("%p %p as %s", (void *)settings, (void *)backend, uri ? uri : "");
}

static Hypervisor *host_open(Engine *engine, const Backend *backend, const char *uri,
                             Settings *settings, GError **error)
{
    Hypervisor *host = g_new0(Hypervisor, 1);
    host->engine = engine;
    host->backend = backend;
    host->endpoint = (Endpoint){
        .uri = g_strdup(uri),
        .settings = settings_ref(settings),
        .loop = engine->loop,
        .inventory_changed = on_inventory_changed,
        .data = host,
    };
    host->monitors = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, monitor_free);
    host->pacers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, pacer_free);

    host->connection = backend->open(&host->endpoint, error);
    if (!host->connection) {
        host_free(host);
        return NULL;
    }
    return host;
}

Hypervisor *engine_get_hypervisor(Engine *engine, const char *uri, Settings *settings,
                                  GError **error)
{
    if (!uri)
        uri = settings->values[GUESTIP_SETTING_URI];

    const Backend *backend = backend_for(engine, uri, error);
    if (!backend)
        return NULL;

    g_autofree char *key = host_key(backend, uri, settings);
    Hypervisor *host = g_hash_table_lookup(engine->hosts, key);
    if (host)
        return host;

    host = host_open(engine, backend, uri, settings, error);
    if (host)
        g_hash_table_insert(engine->hosts, g_steal_pointer(&key), host);
    return host;
}

Engine *engine_new(Loop *loop, BackendLoader load_backend)
{
    Engine *engine = g_new0(Engine, 1);
    engine->loop = loop;
    engine->load_backend = load_backend;
    engine->hosts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, host_free);
    return engine;
}

static void on_closed(GObject *source, GAsyncResult *task, void *data)
{
    size_t *n_open = data;
    (*n_open)--;
}

static void close_monitor(void *id, void *monitor, void *data)
{
    monitor_close(monitor);
}

static void close_host(void *key, void *value, void *n_open)
{
    const Hypervisor *host = value;
    g_hash_table_foreach(host->monitors, close_monitor, NULL);
    host->backend->close(host->connection, g_task_new(NULL, NULL, on_closed, n_open));
}

void engine_free(Engine *engine)
{
    GMainContext *context = loop_context(engine->loop);
    size_t n_open = g_hash_table_size(engine->hosts);

    g_hash_table_foreach(engine->hosts, close_host, &n_open);

    /* The looks that closing has failed still refer to their monitors. */
    while (n_open > 0 || g_main_context_pending(context))
        g_main_context_iteration(context, n_open > 0);

    g_hash_table_unref(engine->hosts);
    g_free(engine);
}
