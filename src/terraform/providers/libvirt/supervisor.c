/* Running handlers on threads that can be left behind. */
#include "terraform/providers/libvirt/supervisor.h"

#include "terraform/plugin/outcome.h"
#include "terraform/providers/libvirt/provider-host.h"
#include "terraform/providers/libvirt/session-uri.h"

#define SECOND G_TIME_SPAN_SECOND
#define POLL_INTERVAL (100 * G_TIME_SPAN_MILLISECOND)
/* Most calls are over before this, and cost the host no check. */
#define FIRST_CHECK (2 * SECOND)
/* How long the host may be silent: usually, once the resource's time is up, and after Ctrl-C. */
#define SILENCE_LIMIT (30 * SECOND)
#define SILENCE_LIMIT_WHEN_LATE (5 * SECOND)
#define SILENCE_LIMIT_WHEN_INTERRUPTED (2 * SECOND)
/* How long an interrupted handler may clean up, on a host that answers. */
#define CLEANUP_LIMIT (15 * SECOND)

typedef struct {
    TfResource resource; /* first, so that a call's resource leads here */
    const TfResource *original;
} Supervised;

/* The thread uses nothing of the supervisor's call, which it may outlive. */
typedef struct {
    TfHandler handler;
    TfCall *call;
    TfValue *config;
    TfValue *prior;
    char *import_id;
    GAsyncQueue *finished;
    bool succeeded;
    GError *error;
} Job;

typedef enum {
    JOB_FINISHED,
    JOB_INTERRUPTED,
    JOB_HOST_SILENT,
} JobEnd;

static void swap_outcomes(TfCall *first, TfCall *second)
{
    TfOutcome *outcome = first->outcome;

    first->outcome = second->outcome;
    second->outcome = outcome;
}

static Job *job_new(TfCall *call, const TfResource *resource, TfHandler handler)
{
    Job *job = g_new0(Job, 1);

    job->handler = handler;
    job->config = tf_value_copy(call->config);
    job->prior = tf_value_copy(call->prior);
    job->import_id = g_strdup(call->import_id);
    job->finished = g_async_queue_new();
    job->call = tf_call_new(resource, job->config, job->prior, tf_value_copy(call->state));
    job->call->import_id = job->import_id;
    job->call->provider = call->provider;
    job->call->cancellable = g_cancellable_new();
    job->call->outcome->terraform_exited = call->outcome->terraform_exited;
    swap_outcomes(call, job->call);
    return job;
}

/* Gives the call what the handler has done, and frees the job. */
static bool job_finish(Job *job, TfCall *call, GError **error)
{
    const bool succeeded = job->succeeded;

    swap_outcomes(call, job->call);
    tf_call_set_state(call, g_steal_pointer(&job->call->state));
    if (job->error)
        g_propagate_error(error, job->error);

    g_object_unref(job->call->cancellable);
    tf_call_free(job->call);
    tf_value_free(job->config);
    tf_value_free(job->prior);
    g_free(job->import_id);
    g_async_queue_unref(job->finished);
    g_free(job);
    return succeeded;
}

static void *run_job(void *data)
{
    Job *job = data;
    TfCall *call = job->call;

    job->succeeded = job->handler(call, &job->error);
    if (job->handler == call->resource->read && call->outcome->gone)
        job->succeeded = session_uri_check_missing(call);
    provider_host_disconnect(call);
    g_async_queue_push(job->finished, job);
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

static JobEnd watch_job(Job *job, const TfCall *call)
{
    const GTimeSpan time_limit = time_limit_of(call);
    const gint64 start = g_get_monotonic_time();
    gint64 interrupted_at = 0;

    while (!g_async_queue_timeout_pop(job->finished, POLL_INTERVAL)) {
        const gint64 now = g_get_monotonic_time();

        if (!interrupted_at && g_cancellable_is_cancelled(call->cancellable)) {
            interrupted_at = now;
            g_cancellable_cancel(job->call->cancellable);
        }
        if (!interrupted_at && now - start < FIRST_CHECK)
            continue;

        const GTimeSpan silence = provider_host_silence(call);
        if (interrupted_at &&
            (silence > SILENCE_LIMIT_WHEN_INTERRUPTED || now - interrupted_at > CLEANUP_LIMIT))
            return JOB_INTERRUPTED;
        if (silence > (now - start > time_limit ? SILENCE_LIMIT_WHEN_LATE : SILENCE_LIMIT))
            return JOB_HOST_SILENT;
    }
    return JOB_FINISHED;
}

/* A handler that is waiting for a guest is in no libvirt call, and can still record its VM. */
static bool cancel_job(Job *job)
{
    g_cancellable_cancel(job->call->cancellable);
    return g_async_queue_timeout_pop(job->finished, SECOND) != NULL;
}

static bool report_end(TfCall *call, JobEnd end)
{
    if (end == JOB_INTERRUPTED)
        return tf_error(call, NULL, "Interrupted",
                        "libvirt had not answered yet. The next apply carries on from here.");
    return tf_error(call, NULL, "The libvirt host does not answer",
                    "It has been silent for %d s. Check the host, and that libvirtd or virtqemud "
                    "runs there. The next apply carries on from here.",
                    (int)(provider_host_silence(call) / SECOND));
}

static const TfResource *original_of(const TfCall *call)
{
    return ((const Supervised *)call->resource)->original;
}

static bool supervise(TfCall *call, TfHandler handler, GError **error)
{
    Job *job = job_new(call, original_of(call), handler);

    if (g_cancellable_is_cancelled(call->cancellable))
        g_cancellable_cancel(job->call->cancellable);

    GThread *thread = g_thread_new("guestip-handler", run_job, job);
    const JobEnd end = watch_job(job, call);
    if (end != JOB_FINISHED && !cancel_job(job)) {
        /* The thread goes on using these until the process ends. */
        provider_host_keep_for_ever(call);
        if (call->outcome->terraform_exited)
            g_object_ref(call->outcome->terraform_exited);
        g_thread_unref(thread);
        return report_end(call, end);
    }

    g_thread_join(thread);
    if (job_finish(job, call, error))
        return true;
    return end == JOB_HOST_SILENT && report_end(call, end);
}

#define SUPERVISED_HANDLER(name) \
    static bool supervised_##name(TfCall *call, GError **error) \
    { \
        return supervise(call, original_of(call)->name, error); \
    }
SUPERVISED_HANDLER(plan)
SUPERVISED_HANDLER(create)
SUPERVISED_HANDLER(read)
SUPERVISED_HANDLER(update)
SUPERVISED_HANDLER(delete)
SUPERVISED_HANDLER(roll_back)
SUPERVISED_HANDLER(import)

static TfResource *supervised_copy(const TfResource *original)
{
    Supervised *copy = g_new(Supervised, 1);

    *copy = (Supervised){ *original, original };
    copy->resource.plan = original->plan ? supervised_plan : NULL;
    copy->resource.create = original->create ? supervised_create : NULL;
    copy->resource.read = original->read ? supervised_read : NULL;
    copy->resource.update = original->update ? supervised_update : NULL;
    copy->resource.delete = original->delete ? supervised_delete : NULL;
    copy->resource.roll_back = original->roll_back ? supervised_roll_back : NULL;
    copy->resource.import = original->import ? supervised_import : NULL;
    return &copy->resource;
}

const TfResource *const *supervise_resources(const TfResource *const *resources)
{
    GPtrArray *copies = g_ptr_array_new();

    for (; *resources; resources++)
        g_ptr_array_add(copies, supervised_copy(*resources));
    g_ptr_array_add(copies, NULL);
    return (const TfResource *const *)g_ptr_array_free(copies, false);
}
