/* Blocking requests over the connection that the waits use, and their time limits. */
#include "terraform/providers/telmate/api-context.h"

#include "terraform/wait/advice.h"

#include <string.h>

G_DEFINE_QUARK(guestip_proxmox_job_error, job_error)

enum {
    DEFAULT_SECONDS = 1800,
    AFTERMATH_SECONDS = 20,
    READ_ATTEMPTS = 3,
    /* About a minute. A backup can hold a VM for hours, which the user had better hear of. */
    VM_LOCKED_ROUNDS = 75,
};

NumberText number_text(int64_t number)
{
    NumberText result;

    g_snprintf(result.text, sizeof(result.text), "%" G_GINT64_FORMAT, number);
    return result;
}

bool job_fail(GError **error, JobError code, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(JOB_ERROR, code, format, arguments));
    va_end(arguments);
    return false;
}

Job job_begin(TfCall *call)
{
    Job job = { .call = call, .cluster = call->provider, .cancellable = call->cancellable };

    job_limit(&job, (TimeLimit){ .seconds = DEFAULT_SECONDS });
    return job;
}

Job job_aftermath(const Job *job)
{
    Job aftermath = { .call = job->call, .cluster = job->cluster };

    job_limit(&aftermath, (TimeLimit){ .seconds = AFTERMATH_SECONDS });
    return aftermath;
}

void job_limit(Job *job, TimeLimit limit)
{
    if (limit.seconds <= 0)
        return;
    job->limit = limit;
    job->deadline = g_get_monotonic_time() + MIN(limit.seconds, G_MAXINT32) * G_USEC_PER_SEC;
}

bool job_may_go_on(const Job *job, GError **error)
{
    if (g_cancellable_is_cancelled(job->cancellable))
        return job_fail(error, JOB_STOPPED, "Interrupted.");
    if (g_get_monotonic_time() < job->deadline)
        return true;
    return job_fail(error, JOB_STOPPED, "Timed out after %" G_GINT64_FORMAT " s (%s).",
                    job->limit.seconds, job->limit.attribute ?: "a fixed limit");
}

/* From 20 ms to a second, with jitter so that rivals for a lock fall out of step. */
static int pause_milliseconds(unsigned round)
{
    double pause = 20;

    for (unsigned i = 0; i < round && pause < 1000; i++)
        pause *= 1.2;
    return (int)(MIN(pause, 1000) * g_random_double_range(0.8, 1.2));
}

bool job_pause(const Job *job, unsigned *round, GError **error)
{
    GPollFD cancelled = { 0 };
    const bool cancellable = g_cancellable_make_pollfd(job->cancellable, &cancelled);

    g_poll(&cancelled, cancellable ? 1 : 0, pause_milliseconds((*round)++));
    if (cancellable)
        g_cancellable_release_fd(job->cancellable);
    return job_may_go_on(job, error);
}

bool job_should_retry(const Job *job, unsigned *round, GError **error)
{
    const bool passes =
        g_error_matches(*error, JOB_ERROR, JOB_CONTENDED) ||
        (g_error_matches(*error, JOB_ERROR, JOB_VM_LOCKED) && *round < VM_LOCKED_ROUNDS);
    g_autoptr(GError) stop = NULL;

    if (!passes)
        return false;
    if (!job_pause(job, round, &stop)) {
        g_prefix_error(error, "%s The last attempt: ", stop->message);
        return false;
    }
    g_clear_error(error);
    return true;
}

JobError job_classify(const char *text)
{
    static const struct {
        const char *pattern;
        JobError code;
    } kinds[] = {
        { "Configuration file '.*' does not exist", JOB_MISSING },
        { "(VM|CT) \\d+ already exists|config file already exists", JOB_EXISTS },
        { "\\d\\.conf.* failed: File exists", JOB_EXISTS },
        { "can't lock file .* got timeout|got lock request timeout", JOB_CONTENDED },
        { "VM is locked \\(", JOB_VM_LOCKED },
    };

    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        if (g_regex_match_simple(kinds[i].pattern, text, 0, 0))
            return kinds[i].code;
    }
    return JOB_FAILED;
}

static JobError classify_reply(const ProxmoxReply *reply)
{
    const int status = reply->status;

    if (g_error_matches(reply->error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
        return JOB_STOPPED;
    if (g_error_matches(reply->error, REASON_ERROR, REASON_DENIED))
        return JOB_DENIED;
    if (status == 595 || g_error_matches(reply->error, REASON_ERROR, REASON_UNREACHABLE))
        return JOB_UNREACHABLE;
    /* Between Proxmox's nodes, at a proxy in front of them, or on the way to us. */
    if (status > 595 || (status >= 502 && status <= 504) ||
        (status == 0 && reply->error->domain == PASSING_ERROR))
        return JOB_IN_DOUBT;
    return job_classify(reply->error->message);
}

static void note_refused_parameter(Job *job, const ProxmoxReply *reply)
{
    job->refused[0] = '\0';
    if (!reply->errors)
        return;

    struct json_object_iterator first = json_object_iter_begin(reply->errors);
    const struct json_object_iterator end = json_object_iter_end(reply->errors);

    if (!json_object_iter_equal(&first, &end))
        g_strlcpy(job->refused, json_object_iter_peek_name(&first), sizeof(job->refused));
}

static GPtrArray *present_parameters(const char *const *parameters)
{
    GPtrArray *present = g_ptr_array_new();

    for (const char *const *pair = parameters; pair && pair[0]; pair += 2) {
        if (pair[1]) {
            g_ptr_array_add(present, (void *)pair[0]);
            g_ptr_array_add(present, (void *)pair[1]);
        }
    }
    g_ptr_array_add(present, NULL);
    return present;
}

bool job_send(Job *job, const ProxmoxRequest *request, json_object **data, GError **error)
{
    if (job->cluster->unusable)
        return job_fail(error, JOB_FAILED, "%s", job->cluster->unusable);
    if (!job_may_go_on(job, error))
        return false;

    g_autoptr(GPtrArray) parameters = present_parameters(request->parameters);
    ProxmoxRequest sent = *request;

    sent.parameters = (const char *const *)parameters->pdata;
    /* The reply to a write says what became of it, so even Ctrl-C waits for that. */
    sent.cancellable = !request->method || request->upload_path ? job->cancellable : NULL;

    g_autoptr(ProxmoxReply) reply = api_thread_send(job->cluster->api, &sent);

    cluster_log_request(job->cluster, request->method ?: "GET", request->path, reply->status);
    note_refused_parameter(job, reply);
    if (reply->error) {
        g_autofree char *message = tf_advice_error(reply->error, NULL);

        return job_fail(error, classify_reply(reply), "%s", message);
    }
    if (data)
        *data = g_steal_pointer(&reply->data);
    return true;
}

static json_object *get_typed(Job *job, const char *path, const char *const *parameters,
                              json_type type, GError **error)
{
    const ProxmoxRequest request = { .path = path, .parameters = parameters };
    g_autoptr(json_object) data = NULL;
    g_autoptr(GError) failure = NULL;
    unsigned round = 0;

    while (!job_send(job, &request, &data, &failure)) {
        if (!g_error_matches(failure, JOB_ERROR, JOB_IN_DOUBT) || round + 1 == READ_ATTEMPTS ||
            !job_pause(job, &round, NULL)) {
            g_propagate_error(error, g_steal_pointer(&failure));
            return NULL;
        }
        g_clear_error(&failure);
    }
    if (!json_object_is_type(data, type)) {
        job_fail(error, JOB_FAILED, "Proxmox's reply to GET %s is no JSON %s.", path,
                 json_type_to_name(type));
        return NULL;
    }
    return g_steal_pointer(&data);
}

json_object *job_get(Job *job, const char *path, const char *const *parameters, GError **error)
{
    return get_typed(job, path, parameters, json_type_object, error);
}

json_object *job_list(Job *job, const char *path, const char *const *parameters, GError **error)
{
    return get_typed(job, path, parameters, json_type_array, error);
}
