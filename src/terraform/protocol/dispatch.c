/* Handing calls to workers or to the relay. */
#include "terraform/protocol/dispatch.h"

#include <openssl/crypto.h>

#include "terraform/protocol/relay.h"

struct Dispatcher {
    GMainContext *context;
    const Responder *responder;
    GThreadPool *workers;
    unsigned n_running;
};

/* A call of one request and one reply. */
typedef struct {
    Dispatcher *dispatcher;
    GrpcCall *call; /* NULL once Terraform has given up on it */
    char *method;
    GBytes *request;
    bool running;
    GBytes *reply;
    GError *error;
} Job;

static void job_free(Job *job)
{
    g_free(job->method);
    g_clear_pointer(&job->request, g_bytes_unref);
    g_clear_pointer(&job->reply, g_bytes_unref);
    g_clear_error(&job->error);
    g_free(job);
}

static void reply_and_free(Job *job)
{
    if (job->call && job->reply)
        grpc_call_send(job->call, job->reply);
    if (job->call)
        grpc_call_close(job->call, job->reply ? NULL : job->error);
    job_free(job);
}

static void refuse(Job *job, const char *why)
{
    job->error = g_error_new_literal(GRPC_ERROR, GRPC_INVALID_ARGUMENT, why);
    reply_and_free(job);
}

static gboolean on_job_done(void *data)
{
    Job *job = data;

    job->dispatcher->n_running--;
    reply_and_free(job);
    return G_SOURCE_REMOVE;
}

static void run_job(void *data, void *unused)
{
    Job *job = data;
    const Responder *responder = job->dispatcher->responder;
    g_autoptr(GSource) source = g_idle_source_new();

    job->reply = responder->answer(responder->data, job->method, job->request, &job->error);

    /* The pool does not join its threads, so their state must not wait for them to end. */
    OPENSSL_thread_stop();
    g_source_set_priority(source, G_PRIORITY_DEFAULT);
    g_source_set_callback(source, on_job_done, job, NULL);
    g_source_attach(source, job->dispatcher->context);
}

static bool is_for_upstream(const Responder *responder, const char *method, GBytes *request)
{
    return responder->upstream && !responder->intercepts(responder->data, method, request);
}

static bool is_shutdown(const char *method)
{
    return g_str_equal(method, "/plugin.GRPCController/Shutdown");
}

/* Terraform also reads our own output from the pipes, so this stream stays open and empty. */
static bool is_output_stream(const char *method)
{
    return g_str_has_prefix(method, "/plugin.GRPCStdio/");
}

static void on_request(GBytes *request, void *data)
{
    Job *job = data;
    const Responder *responder = job->dispatcher->responder;

    if (job->request) {
        refuse(job, "more follows the request's message");
    } else if (!is_shutdown(job->method) && is_for_upstream(responder, job->method, request)) {
        relay_start(job->call, responder->upstream, job->method, request);
        job_free(job);
    } else {
        job->request = g_bytes_ref(request);
    }
}

static void on_requests_ended(void *data)
{
    Job *job = data;
    const Responder *responder = job->dispatcher->responder;

    if (!job->request) {
        refuse(job, "the request has no message");
    } else if (is_shutdown(job->method)) {
        responder->abandon(responder->data);
        job->reply = g_bytes_new(NULL, 0);
        reply_and_free(job);
    } else if (!is_output_stream(job->method)) {
        job->running = true;
        job->dispatcher->n_running++;
        g_thread_pool_push(job->dispatcher->workers, job, NULL);
    }
}

static void on_ended(const GError *error, void *data)
{
    Job *job = data;

    job->call = NULL;
    if (!job->running)
        job_free(job);
}

void dispatcher_accept(GrpcCall *call, const char *method, void *dispatcher)
{
    static const GrpcListener listener = { on_request, on_requests_ended, on_ended };
    const Responder *responder = ((Dispatcher *)dispatcher)->responder;

    if (!is_shutdown(method) && is_for_upstream(responder, method, NULL)) {
        relay_start(call, responder->upstream, method, NULL);
        return;
    }

    Job *job = g_new(Job, 1);
    *job = (Job){ dispatcher, call, .method = g_strdup(method) };
    grpc_call_listen(call, &listener, job);
}

Dispatcher *dispatcher_new(GMainContext *context, const Responder *responder)
{
    Dispatcher *dispatcher = g_new0(Dispatcher, 1);

    dispatcher->context = context;
    dispatcher->responder = responder;
    /* Terraform limits how many calls run at once, and a stop must never queue behind them. */
    dispatcher->workers = g_thread_pool_new(run_job, NULL, -1, false, NULL);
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
