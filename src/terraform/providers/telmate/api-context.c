/* Sends blocking requests to Proxmox, classifies their failures, and keeps their time limits. */
#include "terraform/providers/telmate/api-context.h"

#include "terraform/wait/advice.h"

#include <string.h>

G_DEFINE_QUARK(guestip_telmate_api_error, api_error)

enum {
    DEFAULT_SECONDS = 1800,
    CLEANUP_SECONDS = 20,
    READ_ATTEMPTS = 3,
    /* These take about a minute. A backup can lock a VM for hours, and the user should hear of that
     * instead of waiting for it. */
    VM_LOCKED_ATTEMPTS = 75,
};

NumberText number_text(int64_t number)
{
    NumberText result;

    g_snprintf(result.text, sizeof(result.text), "%" G_GINT64_FORMAT, number);
    return result;
}

bool api_fail(GError **error, ApiError code, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(API_ERROR, code, format, arguments));
    va_end(arguments);
    return false;
}

ApiContext api_context_for_call(TfCall *call)
{
    ApiContext context = { .call = call,
                           .cluster = call->provider,
                           .cancellable = call->cancellable };

    api_set_time_limit(&context, (TimeLimit){ .seconds = DEFAULT_SECONDS });
    return context;
}

ApiContext api_context_for_cleanup(const ApiContext *context)
{
    ApiContext cleanup = { .call = context->call, .cluster = context->cluster };

    api_set_time_limit(&cleanup, (TimeLimit){ .seconds = CLEANUP_SECONDS });
    return cleanup;
}

void api_set_time_limit(ApiContext *context, TimeLimit limit)
{
    if (limit.seconds <= 0)
        return;
    context->limit = limit;
    context->deadline = g_get_monotonic_time() + MIN(limit.seconds, G_MAXINT32) * G_USEC_PER_SEC;
}

bool api_may_continue(const ApiContext *context, GError **error)
{
    if (g_cancellable_is_cancelled(context->cancellable))
        return api_fail(error, API_ERROR_STOPPED, "Interrupted.");
    if (g_get_monotonic_time() < context->deadline)
        return true;
    return api_fail(error, API_ERROR_STOPPED, "Timed out after %" G_GINT64_FORMAT " s (%s).",
                    context->limit.seconds, context->limit.attribute ?: "a fixed limit");
}

/* The pause grows from 20 ms to a second. It varies at random, so that two clients which want the
 * same lock do not keep colliding. */
static int pause_milliseconds(unsigned attempts)
{
    double pause = 20;

    for (unsigned i = 0; i < attempts && pause < 1000; i++)
        pause *= 1.2;
    return (int)(MIN(pause, 1000) * g_random_double_range(0.8, 1.2));
}

bool api_pause(const ApiContext *context, unsigned *attempts, GError **error)
{
    GPollFD cancelled = { 0 };
    const bool cancellable = g_cancellable_make_pollfd(context->cancellable, &cancelled);

    g_poll(&cancelled, cancellable ? 1 : 0, pause_milliseconds((*attempts)++));
    if (cancellable)
        g_cancellable_release_fd(context->cancellable);
    return api_may_continue(context, error);
}

bool api_should_retry(const ApiContext *context, unsigned *attempts, GError **error)
{
    const bool passes =
        g_error_matches(*error, API_ERROR, API_ERROR_LOCK_TIMEOUT) ||
        (g_error_matches(*error, API_ERROR, API_ERROR_VM_LOCKED) && *attempts < VM_LOCKED_ATTEMPTS);
    g_autoptr(GError) stop = NULL;

    if (!passes)
        return false;
    if (!api_pause(context, attempts, &stop)) {
        g_prefix_error(error, "%s The last attempt: ", stop->message);
        return false;
    }
    g_clear_error(error);
    return true;
}

ApiError api_classify_failure(const char *text)
{
    static const struct {
        const char *pattern;
        ApiError code;
    } kinds[] = {
        { "Configuration file '.*' does not exist", API_ERROR_MISSING },
        { "(VM|CT) \\d+ already exists|config file already exists", API_ERROR_EXISTS },
        { "\\d\\.conf.* failed: File exists", API_ERROR_EXISTS },
        { "can't lock file .* got timeout|got lock request timeout", API_ERROR_LOCK_TIMEOUT },
        { "VM is locked \\(", API_ERROR_VM_LOCKED },
    };

    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        if (g_regex_match_simple(kinds[i].pattern, text, 0, 0))
            return kinds[i].code;
    }
    return API_ERROR_FAILED;
}

static ApiError classify_reply(const ProxmoxReply *reply)
{
    const int status = reply->status;

    if (g_error_matches(reply->error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
        return API_ERROR_STOPPED;
    if (g_error_matches(reply->error, REASON_ERROR, REASON_DENIED))
        return API_ERROR_DENIED;
    if (status == 595 || g_error_matches(reply->error, REASON_ERROR, REASON_UNREACHABLE))
        return API_ERROR_UNREACHABLE;
    /* These mean that the reply was lost between two nodes, at a proxy, or on the way to us. */
    if (status > 595 || (status >= 502 && status <= 504) ||
        (status == 0 && reply->error->domain == PASSING_ERROR))
        return API_ERROR_OUTCOME_UNKNOWN;
    return api_classify_failure(reply->error->message);
}

static void note_refused_parameter(ApiContext *context, const ProxmoxReply *reply)
{
    context->refused_parameter[0] = '\0';
    if (!reply->errors)
        return;

    struct json_object_iterator first = json_object_iter_begin(reply->errors);
    const struct json_object_iterator end = json_object_iter_end(reply->errors);

    if (!json_object_iter_equal(&first, &end))
        g_strlcpy(context->refused_parameter, json_object_iter_peek_name(&first),
                  sizeof(context->refused_parameter));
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

bool api_send(ApiContext *context, const ProxmoxRequest *request, json_object **data,
              GError **error)
{
    if (context->cluster->unusable)
        return api_fail(error, API_ERROR_FAILED, "%s", context->cluster->unusable);
    if (!api_may_continue(context, error))
        return false;

    g_autoptr(GPtrArray) parameters = present_parameters(request->parameters);
    ProxmoxRequest sent = *request;

    sent.parameters = (const char *const *)parameters->pdata;
    /* Only the reply to a write tells whether it took effect, so even Ctrl-C waits for it. */
    sent.cancellable = !request->method || request->upload_path ? context->cancellable : NULL;

    g_autoptr(ProxmoxReply) reply = api_thread_send(context->cluster->api, &sent);

    cluster_log_request(context->cluster, request->method ?: "GET", request->path, reply->status);
    note_refused_parameter(context, reply);
    if (reply->error) {
        g_autofree char *message = tf_advice_error(reply->error, NULL);

        return api_fail(error, classify_reply(reply), "%s", message);
    }
    if (data)
        *data = g_steal_pointer(&reply->data);
    return true;
}

static json_object *get_typed(ApiContext *context, const char *path, const char *const *parameters,
                              json_type type, GError **error)
{
    const ProxmoxRequest request = { .path = path, .parameters = parameters };
    g_autoptr(json_object) data = NULL;
    g_autoptr(GError) failure = NULL;
    unsigned attempts = 0;

    while (!api_send(context, &request, &data, &failure)) {
        if (!g_error_matches(failure, API_ERROR, API_ERROR_OUTCOME_UNKNOWN) ||
            attempts + 1 == READ_ATTEMPTS || !api_pause(context, &attempts, NULL)) {
            g_propagate_error(error, g_steal_pointer(&failure));
            return NULL;
        }
        g_clear_error(&failure);
    }
    if (!json_object_is_type(data, type)) {
        api_fail(error, API_ERROR_FAILED, "Proxmox's reply to GET %s is no JSON %s.", path,
                 json_type_to_name(type));
        return NULL;
    }
    return g_steal_pointer(&data);
}

json_object *api_get_object(ApiContext *context, const char *path, const char *const *parameters,
                            GError **error)
{
    return get_typed(context, path, parameters, json_type_object, error);
}

json_object *api_get_array(ApiContext *context, const char *path, const char *const *parameters,
                           GError **error)
{
    return get_typed(context, path, parameters, json_type_array, error);
}
