/* The engine, and its table of hypervisors. */
#include "engine/engine.h"

#include "engine/observer.h"
#include "engine/pacer.h"
#include "engine/settings.h"
#include "engine/uri-scheme.h"

/* Searches wait this long after the inventory changes, so that a burst of events, such as many VMs
 * being defined, leads to one search. */
enum {
    INVENTORY_PAUSE_MS = 5
};

static void hypervisor_free(void *data)
{
    Hypervisor *hypervisor = data;
    g_hash_table_unref(hypervisor->observers);
    g_hash_table_unref(hypervisor->pacers);
    g_free((char *)hypervisor->endpoint.uri);
    settings_unref((Settings *)hypervisor->endpoint.settings);
    g_free(hypervisor);
}

static void on_inventory_changed(void *data)
{
    const Hypervisor *hypervisor = data;
    for (const GList *link = hypervisor->searches.head; link; link = link->next)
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

/* Returns the key under which equal URIs with the same settings share a Hypervisor. The settings'
 * address can be part of it, because the Hypervisor keeps them alive. */
static char *hypervisor_key(const Backend *backend, const char *uri, const Settings *settings)
{
    g_autofree char *place = backend->normalize_uri ? backend->normalize_uri(uri, settings) : NULL;

    if (place)
        return g_strdup_printf("%p %p at %s", (void *)settings, (void *)backend, place);
    return g_strdup_printf("%p %p as %s", (void *)settings, (void *)backend, uri ? uri : "");
}

static Hypervisor *hypervisor_open(Engine *engine, const Backend *backend, const char *uri,
                                   Settings *settings, GError **error)
{
    Hypervisor *hypervisor = g_new0(Hypervisor, 1);
    hypervisor->engine = engine;
    hypervisor->backend = backend;
    hypervisor->endpoint = (Endpoint){
        .uri = g_strdup(uri),
        .settings = settings_ref(settings),
        .loop = engine->loop,
        .inventory_changed = on_inventory_changed,
        .data = hypervisor,
    };
    hypervisor->observers = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, observer_free);
    hypervisor->pacers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, pacer_free);

    hypervisor->connection = backend->open(&hypervisor->endpoint, error);
    if (!hypervisor->connection) {
        hypervisor_free(hypervisor);
        return NULL;
    }
    return hypervisor;
}

Hypervisor *engine_get_hypervisor(Engine *engine, const char *uri, Settings *settings,
                                  GError **error)
{
    if (!uri)
        uri = settings->values[GUESTIP_SETTING_URI];

    const Backend *backend = backend_for(engine, uri, error);
    if (!backend)
        return NULL;

    g_autofree char *key = hypervisor_key(backend, uri, settings);
    Hypervisor *hypervisor = g_hash_table_lookup(engine->hypervisors, key);
    if (hypervisor)
        return hypervisor;

    hypervisor = hypervisor_open(engine, backend, uri, settings, error);
    if (hypervisor)
        g_hash_table_insert(engine->hypervisors, g_steal_pointer(&key), hypervisor);
    return hypervisor;
}

Engine *engine_new(Loop *loop, BackendLoader load_backend)
{
    Engine *engine = g_new0(Engine, 1);
    engine->loop = loop;
    engine->load_backend = load_backend;
    engine->hypervisors = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, hypervisor_free);
    return engine;
}

static void on_closed(GObject *source, GAsyncResult *task, void *data)
{
    size_t *n_open = data;
    (*n_open)--;
}

static void close_observer(void *id, void *observer, void *data)
{
    observer_close(observer);
}

static void close_hypervisor(void *key, void *value, void *n_open)
{
    const Hypervisor *hypervisor = value;
    g_hash_table_foreach(hypervisor->observers, close_observer, NULL);
    hypervisor->backend->close(hypervisor->connection, g_task_new(NULL, NULL, on_closed, n_open));
}

void engine_free(Engine *engine)
{
    GMainContext *context = loop_context(engine->loop);
    size_t n_open = g_hash_table_size(engine->hypervisors);

    g_hash_table_foreach(engine->hypervisors, close_hypervisor, &n_open);

    /* Closing has failed the looks that were under way. Their callbacks refer to their observers,
     * so let them run before the observers are freed. */
    while (n_open > 0 || g_main_context_pending(context))
        g_main_context_iteration(context, n_open > 0);

    g_hash_table_unref(engine->hypervisors);
    g_free(engine);
}
