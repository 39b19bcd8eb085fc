/* Implements GuestipClient: it starts and stops the engine's thread, and keeps the settings. */
#include "api/client.h"

#include "api/error.h"
#include "engine/settings.h"
#include "util/module.h"

#include <pthread.h>
#include <signal.h>

/* The engine asks for a back end once for each target, and there can be thousands of targets. So a
 * back end that has been loaded is remembered. */
static const Backend *load_backend(const char *name, GError **error)
{
    static GMutex lock;
    static GData *loaded;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    const Backend *backend = g_datalist_get_data(&loaded, name);

    if (!backend) {
        g_autofree char *title = g_strconcat(name, " back end", NULL);
        backend = module_load(name, title, name, error);
        g_datalist_set_data(&loaded, name, (void *)backend);
    }
    return backend;
}

static void *run_engine(void *data)
{
    GuestipClient *client = data;
    GMainContext *context = loop_context(client->loop);

    g_main_context_push_thread_default(context);
    client->engine = engine_new(client->loop, load_backend);
    while (!client->stopping)
        g_main_context_iteration(context, true);
    engine_free(client->engine);
    g_main_context_pop_thread_default(context);
    return NULL;
}

/* The caller's handlers must run on the caller's threads, and a SIGPIPE from a broken connection
 * must not end the process. Threads that the engine starts inherit the mask. */
static GThread *start_thread_without_signals(GuestipClient *client, GError **error)
{
    sigset_t all;
    sigset_t before;

    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    GThread *thread = g_thread_try_new("guestip", run_engine, client, error);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return thread;
}

static void client_destroy(GuestipClient *client)
{
    g_clear_pointer(&client->loop, loop_free);
    settings_unref(client->settings);
    g_mutex_clear(&client->lock);
    g_free(client);
}

GuestipClient *guestip_client_new(GuestipError **error)
{
    GuestipClient *client = g_new0(GuestipClient, 1);
    GError *cause = NULL;

    g_mutex_init(&client->lock);
    client->settings = settings_new();
    client->loop = loop_new(&cause);
    if (client->loop)
        client->thread = start_thread_without_signals(client, &cause);

    if (!error_propagate(error, cause)) {
        client_destroy(client);
        return NULL;
    }
    return client;
}

static void stop_engine(void *data)
{
    GuestipClient *client = data;
    client->stopping = true;
}

void guestip_client_free(GuestipClient *client)
{
    if (!client)
        return;
    loop_post(client->loop, stop_engine, client);
    g_thread_join(client->thread);
    client_destroy(client);
}

Settings *client_settings(GuestipClient *client)
{
    g_mutex_lock(&client->lock);
    Settings *settings = settings_ref(client->settings);
    g_mutex_unlock(&client->lock);
    return settings;
}

/* Returns a copy of the settings for the caller to change, and holds the lock until
 * end_change(). */
static Settings *begin_change(GuestipClient *client)
{
    g_mutex_lock(&client->lock);
    return settings_copy(client->settings);
}

/* Installs the changed settings, unless cause says that the change failed. If they equal the old
 * ones, the old object is kept, because the engine shares a connection only among waits with the
 * same object. */
static bool end_change(GuestipClient *client, Settings *changed, GError *cause,
                       GuestipError **error)
{
    if (cause || settings_equal(changed, client->settings)) {
        settings_unref(changed);
    } else {
        settings_unref(client->settings);
        client->settings = changed;
    }
    g_mutex_unlock(&client->lock);
    return error_propagate(error, cause);
}

bool guestip_client_set(GuestipClient *client, GuestipSetting setting, const char *value,
                        GuestipError **error)
{
    Settings *settings = begin_change(client);
    GError *cause = NULL;

    settings_set(settings, setting, value, &cause);
    return end_change(client, settings, cause, error);
}

bool guestip_client_read_environment(GuestipClient *client, GuestipError **error)
{
    Settings *settings = begin_change(client);
    GError *cause = NULL;

    settings_read_environment(settings, &cause);
    return end_change(client, settings, cause, error);
}

void guestip_client_set_insecure(GuestipClient *client, bool insecure)
{
    Settings *settings = begin_change(client);
    settings->insecure = insecure;
    end_change(client, settings, NULL, NULL);
}

void guestip_client_set_libvirt_events(GuestipClient *client, GuestipLibvirtEvents events)
{
    Settings *settings = begin_change(client);
    settings->libvirt_events = events;
    end_change(client, settings, NULL, NULL);
}
