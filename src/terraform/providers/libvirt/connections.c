/* A pool of libvirt connections, and a check that their host still answers. */
#include "terraform/providers/libvirt/connections.h"

#define CHECK_INTERVAL G_TIME_SPAN_SECOND

struct Connections {
    char *uri;

    GMutex lock; /* guards the rest */
    GCond changed;
    GQueue idle;
    bool opening;
    GThread *checker; /* the thread of the latest check */
    bool checking;
    gint64 next_check;
    gint64 silent_since; /* 0 while the host answers */
};

Connections *connections_new(const char *uri)
{
    Connections *connections = g_new0(Connections, 1);

    connections->uri = g_strdup(uri);
    g_mutex_init(&connections->lock);
    g_cond_init(&connections->changed);
    return connections;
}

/* Waits briefly for a running check of the host. Returns false if the check is still blocked. */
static bool wait_for_check(Connections *connections)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&connections->lock);
    const gint64 deadline = g_get_monotonic_time() + CHECK_INTERVAL;

    while (connections->checking &&
           g_cond_wait_until(&connections->changed, &connections->lock, deadline))
        continue;
    return !connections->checking;
}

static void close_connection(void *connection)
{
    virConnectClose(connection);
}

void connections_free(Connections *connections)
{
    /* Closing would block on a frozen host, and the process is about to end anyway. */
    if (!wait_for_check(connections))
        return;

    g_clear_pointer(&connections->checker, g_thread_join);
    g_queue_clear_full(&connections->idle, close_connection);
    g_cond_clear(&connections->changed);
    g_mutex_clear(&connections->lock);
    g_free(connections->uri);
    g_free(connections);
}

/* Returns the connection, or closes it and returns NULL. Only a round trip shows that the daemon
 * has not been restarted since the connection was last used. */
static virConnect *keep_if_answering(virConnect *connection)
{
    unsigned long version = 0;

    if (!connection || virConnectGetLibVersion(connection, &version) == 0)
        return connection;
    virConnectClose(connection);
    return NULL;
}

static virConnect *open_connection(const Connections *connections, GError **error)
{
    libvirt_prepare(LIBVIRT_SILENCE_ERRORS);
    return libvirt_open(connections->uri, 0, error);
}

/* Returns an idle connection, or NULL if it is the caller's turn to open one. Connections are
 * opened one at a time, because sshd drops a burst of logins, and because most callers get an idle
 * one in the meantime. */
static virConnect *wait_for_idle(Connections *connections)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&connections->lock);

    while (g_queue_is_empty(&connections->idle) && connections->opening)
        g_cond_wait(&connections->changed, &connections->lock);
    if (g_queue_is_empty(&connections->idle))
        connections->opening = true;
    return g_queue_pop_head(&connections->idle);
}

virConnect *connections_take(Connections *connections, virConnect *held, GError **error)
{
    virConnect *connection = keep_if_answering(held);
    virConnect *idle = NULL;

    while (!connection && (idle = wait_for_idle(connections)))
        connection = keep_if_answering(idle);

    const bool opens = !connection;
    if (opens)
        connection = open_connection(connections, error);

    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&connections->lock);
    if (opens)
        connections->opening = false;
    if (connection)
        connections->silent_since = 0;
    g_cond_broadcast(&connections->changed);
    return connection;
}

void connections_give_back(Connections *connections, virConnect *connection)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&connections->lock);

    g_queue_push_head(&connections->idle, connection);
    g_cond_broadcast(&connections->changed);
}

static void *check_host(void *data)
{
    Connections *connections = data;

    g_mutex_lock(&connections->lock);
    virConnect *idle = g_queue_pop_head(&connections->idle);
    g_mutex_unlock(&connections->lock);

    virConnect *connection = keep_if_answering(idle) ?: open_connection(connections, NULL);

    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&connections->lock);
    if (connection) {
        g_queue_push_head(&connections->idle, connection);
        connections->silent_since = 0;
    }
    connections->checking = false;
    connections->next_check = g_get_monotonic_time() + CHECK_INTERVAL;
    g_cond_broadcast(&connections->changed);
    return NULL;
}

GTimeSpan connections_silence(Connections *connections)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&connections->lock);
    const gint64 now = g_get_monotonic_time();

    if (!connections->checking && now >= connections->next_check) {
        g_clear_pointer(&connections->checker, g_thread_join);
        connections->checking = true;
        if (connections->silent_since == 0)
            connections->silent_since = now;
        connections->checker = g_thread_new("guestip-check", check_host, connections);
    }
    return connections->silent_since ? now - connections->silent_since : 0;
}
