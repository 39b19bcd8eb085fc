/* Queues requests to Proxmox VE's API, so that they do not overload a node. */
#include "hypervisors/proxmox/api/requests.h"

#include "hypervisors/proxmox/api/encoding.h"
#include "hypervisors/proxmox/api/session.h"

#include <string.h>

/* The server itself gives up on a node after 30 s. This is longer, so that its own error
 * arrives. */
static const int64_t request_time_limit = SECONDS(35);

/* Requests that share a limit. PROXMOX_WORKERS_USED of them run at once, in the order of
 * arrival. */
typedef struct {
    GQueue waiting;
    GQueue running;
} CallQueue;

struct ProxmoxApi {
    Loop *loop;
    ProxmoxAccount *account;
    HttpClient *http;
    ProxmoxSession *session;
    GHashTable *queues; /* of CallQueue, by queue_name() */
};

typedef struct {
    ProxmoxApi *api;
    CallQueue *queue;
    GList link;

    char *method;
    char *path;
    GStrv parameters;
    char *upload_path;
    char *upload_name;
    bool at_most_once;

    HttpCall *http;      /* NULL while it waits */
    unsigned generation; /* of the ticket that it carries */
    bool retried;
    GSource *cancellation;
    JsonRowFunc take_row;
    ProxmoxDone done;
    void *data;
} Call;

static void advance(ProxmoxApi *api, CallQueue *queue);

/* Almost every request to a node holds one of its workers. Reading a config and receiving a file do
 * not, so they have queues of their own, and need not wait behind a call to a silent agent. */
static char *queue_name(const Call *call)
{
    static const char nodes[] = "/nodes/";

    if (!g_str_has_prefix(call->path, nodes))
        return g_strdup("cluster");

    const char *node = call->path + strlen(nodes);
    const char *kind = "workers";
    if (call->upload_path)
        kind = "uploads";
    else if (g_str_equal(call->method, "GET") && g_str_has_suffix(call->path, "/config"))
        kind = "configs";
    return g_strdup_printf("%.*s/%s", (int)strcspn(node, "/"), node, kind);
}

static CallQueue *find_queue(ProxmoxApi *api, const Call *call)
{
    g_autofree char *name = queue_name(call);
    CallQueue *queue = g_hash_table_lookup(api->queues, name);

    if (!queue) {
        queue = g_new0(CallQueue, 1);
        g_hash_table_insert(api->queues, g_steal_pointer(&name), queue);
    }
    return queue;
}

/* Gives the reply to the caller and frees the call, which must be neither waiting nor running. */
static void finish(Call *call, ProxmoxReply *reply)
{
    if (call->cancellation) {
        g_source_destroy(call->cancellation);
        g_source_unref(call->cancellation);
    }
    call->done(reply, call->data);

    g_free(call->method);
    g_free(call->path);
    g_strfreev(call->parameters);
    g_free(call->upload_path);
    g_free(call->upload_name);
    g_free(call);
}

static void on_response(const HttpResponse *response, const GError *error, void *data)
{
    Call *call = data;
    ProxmoxApi *api = call->api;
    CallQueue *queue = call->queue;

    call->http = NULL;
    g_queue_unlink(&queue->running, &call->link);

    /* A ticket can end early: the host may have slept, or the cluster changed its key. */
    const bool refused = response && response->status == 401;
    if (refused && !call->retried && proxmox_session_was_refused(api->session, call->generation)) {
        call->retried = true;
        g_queue_push_head_link(&queue->waiting, &call->link);
    } else {
        finish(call, proxmox_read_reply(api->account, response, error, call->take_row, call->data));
    }
    advance(api, queue);
}

static void start(Call *call)
{
    ProxmoxApi *api = call->api;
    const char *const *parameters = (const char *const *)call->parameters;
    const bool has_body = !g_str_equal(call->method, "GET") && !g_str_equal(call->method, "DELETE");
    g_autofree char *form = proxmox_encode_form(parameters);
    const char *query = has_body ? "" : form;
    g_autofree char *url =
        g_strconcat(api->account->url, call->path, *query ? "?" : "", query, NULL);
    g_autoptr(GPtrArray) headers = proxmox_session_headers(api->session);

    const HttpUpload upload = { parameters, "filename", call->upload_name, call->upload_path };
    HttpRequest request = {
        .method = call->method,
        .url = url,
        .headers = (const char *const *)headers->pdata,
        .at_most_once = call->at_most_once,
    };
    if (call->upload_path) {
        request.upload = &upload;
    } else {
        request.body = has_body ? form : NULL;
        request.time_limit = request_time_limit;
    }
    call->generation = proxmox_session_generation(api->session);
    call->http = http_send(api->http, &request, on_response, call);
}

static void advance(ProxmoxApi *api, CallQueue *queue)
{
    while (queue->waiting.length > 0 && queue->running.length < PROXMOX_WORKERS_USED &&
           proxmox_session_prepare(api->session)) {
        GList *link = g_queue_pop_head_link(&queue->waiting);
        g_queue_push_tail_link(&queue->running, link);
        start(link->data);
    }
}

static void move_calls(GQueue *from, GQueue *to)
{
    while (from->length > 0)
        g_queue_push_tail_link(to, g_queue_pop_head_link(from));
}

static void fail_calls(GQueue *calls, const GError *error)
{
    while (calls->length > 0) {
        Call *call = g_queue_pop_head_link(calls)->data;
        g_clear_pointer(&call->http, http_cancel);
        finish(call, proxmox_reply_new_failed(error));
    }
}

static void on_login(const GError *error, void *data)
{
    ProxmoxApi *api = data;
    g_autoptr(GList) queues = g_hash_table_get_values(api->queues);
    GQueue failed = G_QUEUE_INIT;

    for (const GList *link = queues; link; link = link->next) {
        CallQueue *queue = link->data;
        if (error)
            move_calls(&queue->waiting, &failed);
        else
            advance(api, queue);
    }
    fail_calls(&failed, error);
}

static gboolean on_cancelled(GCancellable *cancellable, void *data)
{
    Call *call = data;
    ProxmoxApi *api = call->api;
    CallQueue *queue = call->queue;

    g_queue_unlink(call->http ? &queue->running : &queue->waiting, &call->link);
    g_clear_pointer(&call->http, http_cancel);
    finish(call, proxmox_reply_new_cancelled());
    advance(api, queue);
    return G_SOURCE_REMOVE;
}

void proxmox_api_send(ProxmoxApi *api, const ProxmoxRequest *request, ProxmoxDone done, void *data)
{
    Call *call = g_new0(Call, 1);
    call->api = api;
    call->link.data = call;
    call->method = g_strdup(request->method ? request->method : "GET");
    call->path = g_strdup(request->path);
    call->parameters = g_strdupv((GStrv)request->parameters);
    call->upload_path = g_strdup(request->upload_path);
    call->upload_name = g_strdup(request->upload_name);
    call->at_most_once = !request->harmless && !g_str_equal(call->method, "GET");
    call->take_row = request->take_row;
    call->done = done;
    call->data = data;
    call->queue = find_queue(api, call);

    if (request->cancellable) {
        call->cancellation = g_cancellable_source_new(request->cancellable);
        g_source_set_priority(call->cancellation, G_PRIORITY_HIGH);
        g_source_set_callback(call->cancellation, G_SOURCE_FUNC(on_cancelled), call, NULL);
        g_source_attach(call->cancellation, loop_context(api->loop));
    }
    g_queue_push_tail_link(&call->queue->waiting, &call->link);
    advance(api, call->queue);
}

ProxmoxApi *proxmox_api_new(Loop *loop, ProxmoxAccount *account, const HttpTrust *trust)
{
    ProxmoxApi *api = g_new0(ProxmoxApi, 1);
    api->loop = loop;
    api->account = account;
    api->http = http_client_new(loop, trust);
    api->session = proxmox_session_new(account, api->http, loop, on_login, api);
    api->queues = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return api;
}

void proxmox_api_free(ProxmoxApi *api)
{
    g_autoptr(GList) queues = g_hash_table_get_values(api->queues);
    g_autoptr(ProxmoxReply) cancelled = proxmox_reply_new_cancelled();

    for (const GList *link = queues; link; link = link->next) {
        CallQueue *queue = link->data;
        fail_calls(&queue->running, cancelled->error);
        fail_calls(&queue->waiting, cancelled->error);
    }
    g_hash_table_unref(api->queues);
    proxmox_session_free(api->session);
    http_client_free(api->http);
    proxmox_account_free(api->account);
    g_free(api);
}
