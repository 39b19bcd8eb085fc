/* Runs a client of Proxmox's API on a thread of its own. */
#include "terraform/providers/telmate/api-thread.h"

struct ApiThread {
    Loop *loop;
    GThread *thread;
    ProxmoxAccount *account;
    char *ca_file;
    char *fingerprint;
    bool insecure;

    /* Only the thread itself touches these. */
    ProxmoxApi *api;
    bool stopping;
};

/* A request on its way to the thread, with the queue on which its sender waits for the reply. */
typedef struct {
    ApiThread *thread;
    const ProxmoxRequest *request;
    GAsyncQueue *replies;
} PostedRequest;

static void *run_loop(void *data)
{
    ApiThread *thread = data;
    GMainContext *context = loop_context(thread->loop);
    const HttpTrust trust = { thread->ca_file, thread->fingerprint, thread->insecure };

    g_main_context_push_thread_default(context);
    thread->api = proxmox_api_new(thread->loop, g_steal_pointer(&thread->account), &trust);
    while (!thread->stopping)
        g_main_context_iteration(context, true);
    proxmox_api_free(thread->api);
    g_main_context_pop_thread_default(context);
    return NULL;
}

ApiThread *api_thread_new(ProxmoxAccount *account, const HttpTrust *trust, GError **error)
{
    ApiThread *thread = g_new0(ApiThread, 1);

    thread->account = account;
    thread->ca_file = g_strdup(trust->ca_file);
    thread->fingerprint = g_strdup(trust->fingerprint);
    thread->insecure = trust->insecure;
    thread->loop = loop_new(error);
    if (thread->loop)
        thread->thread = g_thread_try_new("proxmox-api", run_loop, thread, error);
    if (!thread->thread)
        g_clear_pointer(&thread, api_thread_free);
    return thread;
}

static void stop_loop(void *data)
{
    ApiThread *thread = data;
    thread->stopping = true;
}

void api_thread_free(ApiThread *thread)
{
    if (thread->thread) {
        loop_post(thread->loop, stop_loop, thread);
        g_thread_join(thread->thread);
    }
    g_clear_pointer(&thread->loop, loop_free);
    g_clear_pointer(&thread->account, proxmox_account_free);
    g_free(thread->ca_file);
    g_free(thread->fingerprint);
    g_free(thread);
}

static void on_reply(ProxmoxReply *reply, void *data)
{
    g_autoptr(GAsyncQueue) replies = data;
    g_async_queue_push(replies, reply);
}

/* The callback needs its own reference, since the sender may return before the push has. */
static void send_on_loop(void *data)
{
    const PostedRequest *posted = data;
    proxmox_api_send(posted->thread->api, posted->request, on_reply,
                     g_async_queue_ref(posted->replies));
}

ProxmoxReply *api_thread_send(ApiThread *thread, const ProxmoxRequest *request)
{
    g_autoptr(GAsyncQueue) replies = g_async_queue_new();
    PostedRequest posted = { thread, request, replies };

    loop_post(thread->loop, send_on_loop, &posted);
    return g_async_queue_pop(replies);
}
