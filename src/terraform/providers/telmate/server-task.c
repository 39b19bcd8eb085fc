/* Following one of Proxmox's background tasks to its end. */
#include "terraform/providers/telmate/api-context.h"

#include <string.h>

enum {
    LOG_LINES_FETCHED = 5000,
    LOG_LINES_SHOWN = 20,
};

typedef struct {
    const char *type; /* such as "qmclone" */
    const char *node;
    char *path;
} ServerTask;

/* Gives the last lines of the task's log, ready to append to a message, or "" if they cannot be
 * read. */
static char *fetch_log(const ApiContext *context, const ServerTask *task)
{
    ApiContext cleanup = api_context_for_cleanup(context);
    g_autofree char *path = g_strconcat(task->path, "/log", NULL);
    g_autoptr(json_object) lines = api_get_array(
        &cleanup, path, PARAMETERS("limit", number_text(LOG_LINES_FETCHED).text), NULL);
    const size_t count = lines ? json_object_array_length(lines) : 0;
    GString *log = g_string_new(count ? "\n\nIts log:" : "");

    for (size_t i = count - MIN(count, LOG_LINES_SHOWN); i < count; i++) {
        const char *line = json_member_string(json_object_array_get_idx(lines, i), "t");

        g_string_append_printf(log, "\n  %s", line ?: "");
    }
    return g_string_free(log, FALSE);
}

/* The task goes on whether or not the server can be reached, so polling continues through an
 * outage. */
static char *await_exit_status(ApiContext *context, const ServerTask *task, GError **error)
{
    g_autofree char *path = g_strconcat(task->path, "/status", NULL);
    unsigned attempts = 0;

    while (api_pause(context, &attempts, error)) {
        g_autoptr(GError) failure = NULL;
        g_autoptr(json_object) status = api_get_object(context, path, NULL, &failure);

        if (g_strcmp0(json_member_string(status, "status"), "stopped") == 0)
            return g_strdup(json_member_string(status, "exitstatus") ?: "no exit status");
        if (g_error_matches(failure, API_ERROR, API_ERROR_DENIED) ||
            g_error_matches(failure, API_ERROR, API_ERROR_FAILED)) {
            g_propagate_error(error, g_steal_pointer(&failure));
            return NULL;
        }
    }
    return NULL;
}

/* Waits for pm_timeout or until the handler's own deadline, whichever ends first. */
static char *await_within_limits(const ApiContext *context, const ServerTask *task, GError **error)
{
    ApiContext own = *context;

    api_set_time_limit(&own, (TimeLimit){ context->cluster->task_seconds, "pm_timeout" });
    if (context->deadline <= own.deadline)
        own = *context;
    return await_exit_status(&own, task, error);
}

/* After Ctrl-C or a time-out, stops the task if that is safe, and waits briefly for its end. */
static char *stop_or_await(const ApiContext *context, const ServerTask *task, TaskKind kind)
{
    ApiContext cleanup = api_context_for_cleanup(context);

    if (kind == TASK_STOPPABLE)
        api_send(&cleanup, &(ProxmoxRequest){ "DELETE", .path = task->path }, NULL, NULL);
    return await_exit_status(&cleanup, task, NULL);
}

static bool follow(ApiContext *context, const ServerTask *task, TaskKind kind, GError **error)
{
    g_autoptr(GError) lost = NULL;
    g_autofree char *exit_status = await_within_limits(context, task, &lost);

    if (g_error_matches(lost, API_ERROR, API_ERROR_STOPPED))
        exit_status = stop_or_await(context, task, kind);
    if (!exit_status) {
        return api_fail(error, API_ERROR_OUTCOME_UNKNOWN,
                        "%s The task %s may still be running on %s.", lost->message, task->type,
                        task->node);
    }
    if (g_str_equal(exit_status, "OK"))
        return true;

    g_autofree char *log = fetch_log(context, task);

    if (g_str_has_prefix(exit_status, "WARNINGS")) {
        tf_warning(context->call, NULL, "A Proxmox task ended with warnings",
                   "The task %s on %s succeeded.%s", task->type, task->node, log);
        return true;
    }
    if (lost) {
        return api_fail(error, API_ERROR_STOPPED, "%s The task %s on %s was stopped.%s",
                        lost->message, task->type, task->node, log);
    }
    return api_fail(error, api_classify_failure(exit_status), "The task %s on %s failed: %s%s",
                    task->type, task->node, exit_status, log);
}

bool api_run_task(ApiContext *context, const ProxmoxRequest *request, TaskKind kind, GError **error)
{
    g_autoptr(json_object) data = NULL;

    if (!api_send(context, request, &data, error))
        return false;
    /* Some calls start a task only in newer releases of Proxmox VE. */
    if (!json_object_is_type(data, json_type_string))
        return true;

    /* A task's id has the form UPID:node:pid:pstart:start:type:id:user: */
    const char *upid = json_object_get_string(data);
    g_auto(GStrv) fields = g_strsplit(upid, ":", 7);

    if (g_strv_length(fields) < 7 || !g_str_equal(fields[0], "UPID")) {
        return api_fail(error, API_ERROR_OUTCOME_UNKNOWN, "Proxmox's reply to %s %s names no task.",
                        request->method, request->path);
    }

    g_autofree char *path = proxmox_path("nodes", fields[1], "tasks", upid, NULL);

    return follow(context, &(ServerTask){ fields[5], fields[1], path }, kind, error);
}
