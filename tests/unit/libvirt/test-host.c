/* How worker threads share the connections to one libvirt host. */
#include "hypervisors/libvirt/host.h"

typedef struct {
    LibvirtHost *host;
    GMutex lock;
    GCond arrived;
    unsigned n_calls;
    GHashTable *connections;
} CallBarrier;

/* Replaces libvirt's function, so that the test driver gets several connections as QEMU's does. */
const char *virConnectGetType(virConnectPtr conn)
{
    return "QEMU";
}

/* Plays a call to a hung agent. It does not return until all the other calls are under way. */
static bool wait_for_other_calls(virConnect *connection, const LibvirtHostInfo *host_info,
                                 void *data, GError **error)
{
    CallBarrier *barrier = data;

    g_mutex_lock(&barrier->lock);
    g_hash_table_add(barrier->connections, connection);
    barrier->n_calls++;
    g_cond_broadcast(&barrier->arrived);
    while (barrier->n_calls < MAX_AGENT_CALLS)
        g_cond_wait(&barrier->arrived, &barrier->lock);
    g_mutex_unlock(&barrier->lock);
    return true;
}

static void *call_agent(void *data)
{
    CallBarrier *barrier = data;
    g_assert_true(
        libvirt_host_call(barrier->host, POOL_AGENT, wait_for_other_calls, barrier, NULL));
    return NULL;
}

static void make_overlapping_calls(CallBarrier *barrier)
{
    GThread *threads[MAX_AGENT_CALLS];

    barrier->n_calls = 0;
    for (int i = 0; i < MAX_AGENT_CALLS; i++)
        threads[i] = g_thread_new("call", call_agent, barrier);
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
    CallBarrier barrier = {
        .host = libvirt_host_new("test:///default", false, &(EventSink){ .workers = workers }),
        .connections = connections,
    };

    make_overlapping_calls(&barrier);
    g_assert_cmpuint(g_hash_table_size(connections), ==, MAX_AGENT_CALLS);

    /* Later calls use the same connections. */
    make_overlapping_calls(&barrier);
    g_assert_cmpuint(g_hash_table_size(connections), ==, MAX_AGENT_CALLS);

    close_host(barrier.host, workers, loop);
    loop_free(loop);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    libvirt_prepare(LIBVIRT_SILENCE_ERRORS);
    g_test_add_func("/host/agent-calls", test_each_agent_call_has_a_connection);
    return g_test_run();
}
