/* How the workers share a host's connections. */
#include "hypervisors/libvirt/host.h"

typedef struct {
    LibvirtHost *host;
    GMutex lock;
    GCond arrived;
    unsigned n_calls;
    GHashTable *connections;
} Meeting;

/* In place of libvirt's, so that its test driver is shared out as a daemon would be. */
const char *virConnectGetType(virConnectPtr conn)
{
    return "QEMU";
}

/* Like a call to a hung agent, it does not return until all the others are under way. */
static bool meet(virConnect *connection, const LibvirtHostInfo *host_info, void *data,
                 GError **error)
{
    Meeting *meeting = data;

    g_mutex_lock(&meeting->lock);
    g_hash_table_add(meeting->connections, connection);
    meeting->n_calls++;
    g_cond_broadcast(&meeting->arrived);
    while (meeting->n_calls < MAX_AGENT_CALLS)
        g_cond_wait(&meeting->arrived, &meeting->lock);
    g_mutex_unlock(&meeting->lock);
    return true;
}

static void *call_agent(void *data)
{
    Meeting *meeting = data;
    g_assert_true(libvirt_host_call(meeting->host, POOL_AGENT, meet, meeting, NULL));
    return NULL;
}

static void make_overlapping_calls(Meeting *meeting)
{
    GThread *threads[MAX_AGENT_CALLS];

    meeting->n_calls = 0;
    for (int i = 0; i < MAX_AGENT_CALLS; i++)
        threads[i] = g_thread_new("call", call_agent, meeting);
    for (int i = 0; i < MAX_AGENT_CALLS; i++)
        g_thread_join(threads[i]);
}

static void set_flag(void *flag)
{
    *(bool *)flag = true;
}

static void close_host(LibvirtHost *host, Workers *workers, Loop *loop)
{
    bool closed = false;

    libvirt_host_disconnect(host);
    workers_close(workers, set_flag, &closed);
    while (!closed)
        g_main_context_iteration(loop_context(loop), true);
    libvirt_host_unref(host);
    workers_unref(workers);
}

static void test_each_agent_call_has_a_connection(void)
{
    Loop *loop = loop_new(NULL);
    Workers *workers = libvirt_workers_new(loop);
    g_autoptr(GHashTable) connections = g_hash_table_new(NULL, NULL);
    Meeting meeting = {
        .host = libvirt_host_new("test:///default", false, &(EventSink){ .workers = workers }),
        .connections = connections,
    };

    make_overlapping_calls(&meeting);
    g_assert_cmpuint(g_hash_table_size(connections), ==, MAX_AGENT_CALLS);

    /* Later calls use the same ones. */
    make_overlapping_calls(&meeting);
    g_assert_cmpuint(g_hash_table_size(connections), ==, MAX_AGENT_CALLS);

    close_host(meeting.host, workers, loop);
    loop_free(loop);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    libvirt_prepare(LIBVIRT_SILENCE_ERRORS);
    g_test_add_func("/host/agent-calls", test_each_agent_call_has_a_connection);
    return g_test_run();
}
