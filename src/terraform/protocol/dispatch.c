/* Hands each call to a worker thread or to the relay. */
#include "terraform/protocol/dispatch.h"

#include <openssl/crypto.h>

#include "terraform/protocol/relay.h"

struct Dispatcher {
    GMainContext *context;
    const ServerCallbacks *callbacks;
    GThreadPool *workers;
    unsigned n_running;
};

/* A call that we answer ourselves. In gRPC's words it is unary: it has one request and one reply.
 */
typedef struct {
    Dispatcher *dispatcher;
    GrpcCall *call; /* NULL once Terraform has given up on it */
    char *method;
    GBytes *request;
    bool running;
    GBytes *reply;
    GError *error;
} UnaryCall;

static void unary_call_free(UnaryCall *unary)
{
    g_free(unary->method);
    g_clear_pointer(&unary->request, g_bytes_unref);
    g_clear_pointer(&unary->reply, g_bytes_unref);
    g_clear_error(&unary->error);
    g_free(unary);
}

static void reply_and_free(UnaryCall *unary)
{
    if (unary->call && unary->reply)
        grpc_call_send(unary->call, unary->reply);
    if (unary->call)
        grpc_call_close(unary->call, unary->reply ? NULL : unary->error);
    unary_call_free(unary);
}

static void refuse(UnaryCall *unary, const char *why)
{
    unary->error = g_error_new_literal(GRPC_ERROR, GRPC_INVALID_ARGUMENT, why);
    reply_and_free(unary);
}

static gboolean on_answered(void *data)
{
    UnaryCall *unary = data;

    unary->dispatcher->n_running--;
    reply_and_free(unary);
    return G_SOURCE_REMOVE;
}

static void answer_on_worker(void *data, void *unused)
{
    UnaryCall *unary = data;
    const ServerCallbacks *callbacks = unary->dispatcher->callbacks;
    g_autoptr(GSource) source = g_idle_source_new();

    unary->reply = callbacks->answer(callbacks->data, unary->method, unary->request, &unary->error);

    /* The pool does not join its threads, so OpenSSL's state for this one is freed now. */
    OPENSSL_thread_stop();
    g_source_set_priority(source, G_PRIORITY_DEFAULT);
    g_source_set_callback(source, on_answered, unary, NULL);
    g_source_attach(source, unary->dispatcher->context);
}

static bool is_for_upstream(const ServerCallbacks *callbacks, const char *method, GBytes *request)
{
    return callbacks->upstream && !callbacks->intercepts(callbacks->data, method, request);
}

static bool is_shutdown(const char *method)
{
    return g_str_equal(method, "/plugin.GRPCController/Shutdown");
}

/* Terraform opens a stream through which a plugin may send its standard output and error. It also
 * reads both from our pipes, so we leave that stream open and empty. */
static bool is_output_stream(const char *method)
{
    return g_str_has_prefix(method, "/plugin.GRPCStdio/");
}

static void on_request(GBytes *request, void *data)
{
    UnaryCall *unary = data;
    const ServerCallbacks *callbacks = unary->dispatcher->callbacks;

    if (unary->request) {
        refuse(unary, "more follows the request's message");
    } else if (!is_shutdown(unary->method) && is_for_upstream(callbacks, unary->method, request)) {
        relay_start(unary->call, callbacks->upstream, unary->method, request);
        unary_call_free(unary);
    } else {
        unary->request = g_bytes_ref(request);
    }
}

static void on_requests_ended(void *data)
{
    UnaryCall *unary = data;
    const ServerCallbacks *callbacks = unary->dispatcher->callbacks;

    if (!unary->request) {
        refuse(unary, "the request has no message");
    } else if (is_shutdown(unary->method)) {
        callbacks->abandon(callbacks->data);
        unary->reply = g_bytes_new(NULL, 0);
        reply_and_free(unary);
    } else if (!is_output_stream(unary->method)) {
        unary->running = true;
        unary->dispatcher->n_running++;
        g_thread_pool_push(unary->dispatcher->workers, unary, NULL);
    }
}

static void on_ended(const GError *error, void *data)
{
    UnaryCall *unary = data;

    unary->call = NULL;
    if (!unary->running)
        unary_call_free(unary);
}

void dispatcher_accept(GrpcCall *call, const char *method, void *dispatcher)
{
    static const GrpcListener listener = { on_request, on_requests_ended, on_ended };
    const ServerCallbacks *callbacks = ((Dispatcher *)dispatcher)->callbacks;

    if (!is_shutdown(method) && is_for_upstream(callbacks, method, NULL)) {
        relay_start(call, callbacks->upstream, method, NULL);
        return;
    }

    UnaryCall *unary = g_new(UnaryCall, 1);
    *unary = (UnaryCall){ dispatcher, call, .method = g_strdup(method) };
    grpc_call_listen(call, &listener, unary);
}

Dispatcher *dispatcher_new(GMainContext *context, const ServerCallbacks *callbacks)
{
    Dispatcher *dispatcher = g_new0(Dispatcher, 1);

    dispatcher->context = context;
    dispatcher->callbacks = callbacks;
    /* Terraform limits how many calls run at once, and a stop must never queue behind them. */
    dispatcher->workers = g_thread_pool_new(answer_on_worker, NULL, -1, false, NULL);
    return dispatcher;
}

void dispatcher_free(Dispatcher *dispatcher)
{
    g_thread_pool_free(dispatcher->workers, false, true);
    g_free(dispatcher);
}

bool dispatcher_is_busy(const Dispatcher *dispatcher)
{
    return dispatcher->n_running > 0;
}
