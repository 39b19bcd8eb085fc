/* Drives libcurl's multi interface from the loop, and keeps track of the calls under way. */
#include "http/http.h"

#include "http/transfer.h"

#include <signal.h>

enum {
    KEPT_CONNECTIONS = 256
};

struct HttpClient {
    Loop *loop;
    Trust *trust;
    CURLM *multi;
    Timer timer;
    GHashTable *sockets; /* of Socket, by its descriptor */
    GQueue calls;
};

typedef struct {
    HttpClient *client;
    int fd;
    Watch watch;
} Socket;

struct HttpCall {
    HttpClient *client;
    GList link;
    Transfer *transfer; /* NULL if the request was refused */
    bool awaits_trust;
    GError *error;
    CURLcode result;

    /* This timer calls done. So that never happens inside libcurl, and done may call any
     * function. */
    Timer ended;
    HttpDone done; /* NULL once cancelled */
    void *data;
};

static void start_transfer(HttpCall *call)
{
    CURL *easy = transfer_handle(call->transfer);
    curl_easy_setopt(easy, CURLOPT_PRIVATE, call);
    curl_multi_add_handle(call->client->multi, easy);
}

static void start_if_trust_allows(HttpCall *call)
{
    const Trust *trust = call->client->trust;

    call->awaits_trust = false;
    if (!trust_check(trust, &call->error)) {
        timer_start(&call->ended, 0);
        return;
    }
    timer_stop(&call->ended);
    trust_apply(trust, transfer_handle(call->transfer));
    start_transfer(call);
}

static void on_trust_ready(void *data)
{
    HttpClient *client = data;

    for (const GList *link = client->calls.head; link; link = link->next) {
        HttpCall *call = link->data;
        if (call->awaits_trust)
            start_if_trust_allows(call);
    }
}

static void end_transfer(HttpClient *client, CURL *easy, CURLcode result)
{
    char *private_data = NULL;
    curl_easy_getinfo(easy, CURLINFO_PRIVATE, &private_data);
    curl_multi_remove_handle(client->multi, easy);

    HttpCall *call = (HttpCall *)private_data;
    call->result = result;
    if (transfer_retry_for_fingerprint(call->transfer, result))
        start_transfer(call);
    else
        timer_start(&call->ended, 0);
}

static void drive(HttpClient *client, curl_socket_t fd, int events)
{
    int count = 0;
    curl_multi_socket_action(client->multi, fd, events, &count);

    const CURLMsg *message = NULL;
    while ((message = curl_multi_info_read(client->multi, &count))) {
        if (message->msg == CURLMSG_DONE)
            end_transfer(client, message->easy_handle, message->data.result);
    }
}

static void on_timer(void *data)
{
    drive(data, CURL_SOCKET_TIMEOUT, 0);
}

static void on_socket_ready(GIOCondition condition, void *data)
{
    const Socket *socket = data;
    int events = 0;

    /* After a reset there may still be a reply to read, and reading finds the error too. */
    if (condition & (G_IO_IN | G_IO_HUP | G_IO_ERR))
        events |= CURL_CSELECT_IN;
    if (condition & G_IO_OUT)
        events |= CURL_CSELECT_OUT;
    drive(socket->client, socket->fd, events);
}

static int set_timer(CURLM *multi, long milliseconds, void *data)
{
    HttpClient *client = data;

    if (milliseconds < 0)
        timer_stop(&client->timer);
    else
        timer_start(&client->timer, MILLISECONDS(milliseconds));
    return 0;
}

static void socket_free(void *data)
{
    Socket *socket = data;
    watch_stop(&socket->watch);
    g_free(socket);
}

static int set_socket(CURL *easy, curl_socket_t fd, int wanted, void *data, void *socket_data)
{
    HttpClient *client = data;

    if (wanted == CURL_POLL_REMOVE) {
        g_hash_table_remove(client->sockets, &fd);
        return 0;
    }

    Socket *socket = g_hash_table_lookup(client->sockets, &fd);
    if (!socket) {
        socket = g_new0(Socket, 1);
        socket->client = client;
        socket->fd = fd;
        watch_init(&socket->watch, client->loop, on_socket_ready, socket);
        g_hash_table_insert(client->sockets, &socket->fd, socket);
    }
    watch_start(&socket->watch, fd,
                (wanted & CURL_POLL_IN ? G_IO_IN : 0) | (wanted & CURL_POLL_OUT ? G_IO_OUT : 0));
    return 0;
}

static void *initialise_libcurl(void *data)
{
    curl_global_init(CURL_GLOBAL_DEFAULT);
    return NULL;
}

/* A TLS library may write to a closed socket, and a library must not change the signal handlers. */
static void block_sigpipe_in_this_thread(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
}

HttpClient *http_client_new(Loop *loop, const HttpTrust *settings)
{
    static GOnce once = G_ONCE_INIT;

    HttpClient *client = g_new0(HttpClient, 1);
    client->trust = trust_new(loop, settings, on_trust_ready, client);
    g_once(&once, initialise_libcurl, NULL);
    block_sigpipe_in_this_thread();

    client->loop = loop;
    client->sockets = g_hash_table_new_full(g_int_hash, g_int_equal, NULL, socket_free);
    timer_init(&client->timer, loop, on_timer, client);

    client->multi = curl_multi_init();
    curl_multi_setopt(client->multi, CURLMOPT_MAXCONNECTS, (long)KEPT_CONNECTIONS);
    curl_multi_setopt(client->multi, CURLMOPT_SOCKETFUNCTION, set_socket);
    curl_multi_setopt(client->multi, CURLMOPT_SOCKETDATA, client);
    curl_multi_setopt(client->multi, CURLMOPT_TIMERFUNCTION, set_timer);
    curl_multi_setopt(client->multi, CURLMOPT_TIMERDATA, client);
    return client;
}

void http_client_free(HttpClient *client)
{
    for (GList *link = client->calls.head, *next = NULL; link; link = next) {
        next = link->next;
        http_cancel(link->data);
    }

    /* Calls remain only if libcurl, before 7.87, would wait for a name look-up. Leaking them and
     * their idle multi handle is better than hanging for as long as DNS does. */
    if (g_queue_is_empty(&client->calls))
        curl_multi_cleanup(client->multi);

    timer_stop(&client->timer);
    g_hash_table_unref(client->sockets);
    trust_free(client->trust);
    g_free(client);
}

static void call_free(HttpCall *call)
{
    g_clear_pointer(&call->transfer, transfer_free);
    g_clear_error(&call->error);
    g_free(call);
}

static void report(void *data)
{
    HttpCall *call = data;
    const HttpResponse *response = NULL;

    if (call->awaits_trust)
        trust_check(call->client->trust, &call->error);
    if (!call->error)
        response = transfer_finish(call->transfer, call->result, &call->error);

    g_queue_unlink(&call->client->calls, &call->link);
    if (call->done)
        call->done(response, call->error, call->data);
    call_free(call);
}

HttpCall *http_send(HttpClient *client, const HttpRequest *request, HttpDone done, void *data)
{
    HttpCall *call = g_new0(HttpCall, 1);
    call->client = client;
    call->link.data = call;
    call->done = done;
    call->data = data;
    timer_init(&call->ended, client->loop, report, call);
    g_queue_push_tail_link(&client->calls, &call->link);

    trust_retry(client->trust);
    call->transfer = transfer_new(client->trust, request, &call->error);
    call->awaits_trust = call->transfer && trust_is_pending(client->trust);
    if (!call->transfer)
        timer_start(&call->ended, 0);
    else if (call->awaits_trust)
        timer_start(&call->ended, SECONDS(CONNECT_LIMIT_SECONDS));
    else
        start_if_trust_allows(call);
    return call;
}

void http_cancel(HttpCall *call)
{
    call->done = NULL;
    if (!timer_is_running(&call->ended)) {
        if (transfer_would_block(call->transfer)) {
            transfer_abandon(call->transfer);
            return;
        }
        curl_multi_remove_handle(call->client->multi, transfer_handle(call->transfer));
    }
    timer_stop(&call->ended);
    g_queue_unlink(&call->client->calls, &call->link);
    call_free(call);
}
