/* Runs handlers on threads that can be left behind if the host freezes. */
#include "terraform/providers/libvirt/handler-thread.h"

#include "terraform/plugin/outcome.h"
#include "terraform/providers/libvirt/provider-host.h"
#include "terraform/providers/libvirt/session-uri.h"

#define SECOND G_TIME_SPAN_SECOND
#define POLL_INTERVAL (100 * G_TIME_SPAN_MILLISECOND)

/* The host is not checked until a handler has run this long, so most calls cost it nothing. */
#define FIRST_CHECK (2 * SECOND)

/* How long the host may be silent. The limit is shorter once the resource's `timeouts.create` has
 * passed, and shorter still after Ctrl-C. */
#define SILENCE_LIMIT (30 * SECOND)
#define SILENCE_LIMIT_WHEN_LATE (5 * SECOND)
#define SILENCE_LIMIT_WHEN_INTERRUPTED (2 * SECOND)
/* How long an interrupted handler may clean up, on a host that answers. */
#define CLEANUP_LIMIT (15 * SECOND)

typedef struct {
    TfResource resource; /* comes first, so that call->resource can be cast to this type */
    const TfResource *original;
} WrappedResource;

/* One run of a handler. It has its own copy of the call, because its thread may outlive the call
 * that Terraform made. */
typedef struct {
    TfHandler handler;
    TfCall *call;
    TfValue *config;
    TfValue *prior;
    char *import_id;
    GAsyncQueue *finished;
    bool succeeded;
    GError *error;
} HandlerRun;

typedef enum {
    HANDLER_FINISHED,
    HANDLER_INTERRUPTED,
    HANDLER_HOST_SILENT,
} HandlerEnd;

static void swap_outcomes(TfCall *first, TfCall *second)
{
    TfOutcome *outcome = first->outcome;

    first->outcome = second->outcome;
    second->outcome = outcome;
}

static HandlerRun *handler_run_new(TfCall *call, const TfResource *resource, TfHandler handler)
{
    HandlerRun *run = g_new0(HandlerRun, 1);

    run->handler = handler;
    run->config = tf_value_copy(call->config);
    run->prior = tf_value_copy(call->prior);
    run->import_id = g_strdup(call->import_id);
    run->finished = g_async_queue_new();
    run->call = tf_call_new(resource, run->config, run->prior, tf_value_copy(call->state));
    run->call->import_id = run->import_id;
    run->call->provider = call->provider;
    run->call->cancellable = g_cancellable_new();
    run->call->outcome->terraform_exited = call->outcome->terraform_exited;
    swap_outcomes(call, run->call);
    return run;
}

/* Passes the handler's state, diagnostics and error on to Terraform's call, and frees the run. */
static bool handler_run_finish(HandlerRun *run, TfCall *call, GError **error)
{
    const bool succeeded = run->succeeded;

    swap_outcomes(call, run->call);
    tf_call_set_state(call, g_steal_pointer(&run->call->state));
    if (run->error)
        g_propagate_error(error, run->error);

    g_object_unref(run->call->cancellable);
    tf_call_free(run->call);
    tf_value_free(run->config);
    tf_value_free(run->prior);
    g_free(run->import_id);
    g_async_queue_unref(run->finished);
    g_free(run);
    return succeeded;
}

static void *thread_main(void *data)
{
    HandlerRun *run = data;
    TfCall *call = run->call;

    run->succeeded = run->handler(call, &run->error);
    if (run->handler == call->resource->read && call->outcome->gone)
        run->succeeded = session_uri_check_missing(call);
    provider_host_disconnect(call);
    g_async_queue_push(run->finished, run);
    return NULL;
}

static GTimeSpan time_limit_of(const TfCall *call)
{
    const char *text = tf_get_nonempty(call->state, "timeouts.create");
    uint64_t milliseconds = 0;

    if (!text || !guestip_parse_time(text, &milliseconds, NULL) || milliseconds == 0)
        return G_MAXINT64;
    return (GTimeSpan)milliseconds * G_TIME_SPAN_MILLISECOND;
}

/* Waits until the handler returns or is to be given up, and passes Ctrl-C on to it. */
static HandlerEnd watch_handler(HandlerRun *run, const TfCall *call)
{
    const GTimeSpan time_limit = time_limit_of(call);
    const gint64 start = g_get_monotonic_time();
    gint64 interrupted_at = 0;

    while (!g_async_queue_timeout_pop(run->finished, POLL_INTERVAL)) {
        const gint64 now = g_get_monotonic_time();

        if (!interrupted_at && g_cancellable_is_cancelled(call->cancellable)) {
            interrupted_at = now;
            g_cancellable_cancel(run->call->cancellable);
        }
        if (!interrupted_at && now - start < FIRST_CHECK)
            continue;

        const GTimeSpan silence = provider_host_silence(call);
        if (interrupted_at &&
            (silence > SILENCE_LIMIT_WHEN_INTERRUPTED || now - interrupted_at > CLEANUP_LIMIT))
            return HANDLER_INTERRUPTED;
        if (silence > (now - start > time_limit ? SILENCE_LIMIT_WHEN_LATE : SILENCE_LIMIT))
            return HANDLER_HOST_SILENT;
    }
    return HANDLER_FINISHED;
}

/* Returns whether the handler ends when it is cancelled. One that is waiting for a guest is in no
 * libvirt call, so it does end, and can still put its VM in the state. */
static bool cancel_handler(HandlerRun *run)
{
    g_cancellable_cancel(run->call->cancellable);
    return g_async_queue_timeout_pop(run->finished, SECOND) != NULL;
}

static bool report_end(TfCall *call, HandlerEnd end)
{
    if (end == HANDLER_INTERRUPTED)
        return tf_error(call, NULL, "Interrupted",
                        "libvirt had not answered yet. The next apply carries on from here.");
    return tf_error(call, NULL, "The libvirt host does not answer",
                    "It has been silent for %d s. Check the host, and that libvirtd or virtqemud "
                    "runs there. The next apply carries on from here.",
                    (int)(provider_host_silence(call) / SECOND));
}

static const TfResource *original_of(const TfCall *call)
{
    return ((const WrappedResource *)call->resource)->original;
}

static bool run_on_thread(TfCall *call, TfHandler handler, GError **error)
{
    HandlerRun *run = handler_run_new(call, original_of(call), handler);

    if (g_cancellable_is_cancelled(call->cancellable))
        g_cancellable_cancel(run->call->cancellable);

    GThread *thread = g_thread_new("guestip-handler", thread_main, run);
    const HandlerEnd end = watch_handler(run, call);
    if (end != HANDLER_FINISHED && !cancel_handler(run)) {
        /* The thread goes on using these until the process ends. */
        provider_host_keep_for_ever(call);
        if (call->outcome->terraform_exited)
            g_object_ref(call->outcome->terraform_exited);
        g_thread_unref(thread);
        return report_end(call, end);
    }

    g_thread_join(thread);
    if (handler_run_finish(run, call, error))
        return true;
    return end == HANDLER_HOST_SILENT && report_end(call, end);
}

#define THREADED_HANDLER(name) \
    static bool threaded_##name(TfCall *call, GError **error) \
    { \
        return run_on_thread(call, original_of(call)->name, error); \
    }
THREADED_HANDLER(plan)
THREADED_HANDLER(create)
THREADED_HANDLER(read)
THREADED_HANDLER(update)
THREADED_HANDLER(delete)
THREADED_HANDLER(roll_back)
THREADED_HANDLER(import)

static TfResource *wrap_resource(const TfResource *original)
{
    WrappedResource *copy = g_new(WrappedResource, 1);

    *copy = (WrappedResource){ *original, original };
    copy->resource.plan = original->plan ? threaded_plan : NULL;
    copy->resource.create = original->create ? threaded_create : NULL;
    copy->resource.read = original->read ? threaded_read : NULL;
    copy->resource.update = original->update ? threaded_update : NULL;
    copy->resource.delete = original->delete ? threaded_delete : NULL;
    copy->resource.roll_back = original->roll_back ? threaded_roll_back : NULL;
    copy->resource.import = original->import ? threaded_import : NULL;
    return &copy->resource;
}

const TfResource *const *handler_thread_wrap_resources(const TfResource *const *resources)
{
    GPtrArray *copies = g_ptr_array_new();

    for (; *resources; resources++)
        g_ptr_array_add(copies, wrap_resource(*resources));
    g_ptr_array_add(copies, NULL);
    return (const TfResource *const *)g_ptr_array_free(copies, false);
}
