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
} Task;

/* The end of the log, a line each after a line break; "" if it cannot be had. */
static char *fetch_log(const Job *job, const Task *task)
{
    Job aftermath = job_aftermath(job);
    g_autofree char *path = g_strconcat(task->path, "/log", NULL);
    g_autoptr(json_object) lines =
        job_list(&aftermath, path, PARAMETERS("limit", number_text(LOG_LINES_FETCHED).text), NULL);
    const size_t count = lines ? json_object_array_length(lines) : 0;
    GString *log = g_string_new(count ? "\n\nIts log:" : "");

    for (size_t i = count - MIN(count, LOG_LINES_SHOWN); i < count; i++) {
        const char *line = json_member_string(json_object_array_get_idx(lines, i), "t");

        g_string_append_printf(log, "\n  %s", line ?: "");
    }
    return g_string_free(log, FALSE);
}

/* The task goes on whether or not we can see it, so an outage is waited out. */
static char *await_exit_status(Job *job, const Task *task, GError **error)
{
    g_autofree char *path = g_strconcat(task->path, "/status", NULL);
    unsigned round = 0;

    while (job_pause(job, &round, error)) {
        g_autoptr(GError) failure = NULL;
        g_autoptr(json_object) status = job_get(job, path, NULL, &failure);

        if (g_strcmp0(json_member_string(status, "status"), "stopped") == 0)
            return g_strdup(json_member_string(status, "exitstatus") ?: "no exit status");
        if (g_error_matches(failure, JOB_ERROR, JOB_DENIED) ||
            g_error_matches(failure, JOB_ERROR, JOB_FAILED)) {
            g_propagate_error(error, g_steal_pointer(&failure));
            return NULL;
        }
    }
    return NULL;
}

static char *await_within_limits(const Job *job, const Task *task, GError **error)
{
    Job own = *job;

    job_limit(&own, (TimeLimit){ job->cluster->task_seconds, "pm_timeout" });
    if (job->deadline <= own.deadline)
        own = *job;
    return await_exit_status(&own, task, error);
}

static char *wind_up(const Job *job, const Task *task, TaskKind kind)
{
    Job aftermath = job_aftermath(job);

    if (kind == TASK_STOPPABLE)
        job_send(&aftermath, &(ProxmoxRequest){ "DELETE", .path = task->path }, NULL, NULL);
    return await_exit_status(&aftermath, task, NULL);
}

static bool follow(Job *job, const Task *task, TaskKind kind, GError **error)
{
    g_autoptr(GError) lost = NULL;
    g_autofree char *exit_status = await_within_limits(job, task, &lost);

    if (g_error_matches(lost, JOB_ERROR, JOB_STOPPED))
        exit_status = wind_up(job, task, kind);
    if (!exit_status) {
        return job_fail(error, JOB_IN_DOUBT, "%s The task %s may still be running on %s.",
                        lost->message, task->type, task->node);
    }
    if (g_str_equal(exit_status, "OK"))
        return true;

    g_autofree char *log = fetch_log(job, task);

    if (g_str_has_prefix(exit_status, "WARNINGS")) {
        tf_warning(job->call, NULL, "A Proxmox task ended with warnings",
                   "The task %s on %s succeeded.%s", task->type, task->node, log);
        return true;
    }
    if (lost) {
        return job_fail(error, JOB_STOPPED, "%s The task %s on %s was stopped.%s", lost->message,
                        task->type, task->node, log);
    }
    return job_fail(error, job_classify(exit_status), "The task %s on %s failed: %s%s", task->type,
                    task->node, exit_status, log);
}

bool job_run(Job *job, const ProxmoxRequest *request, TaskKind kind, GError **error)
{
    g_autoptr(json_object) data = NULL;

    if (!job_send(job, request, &data, error))
        return false;
    /* Some calls are tasks only from a certain release on. */
    if (!json_object_is_type(data, json_type_string))
        return true;

    /* UPID:node:pid:pstart:start:type:id:user: */
    const char *upid = json_object_get_string(data);
    g_auto(GStrv) fields = g_strsplit(upid, ":", 7);

    if (g_strv_length(fields) < 7 || !g_str_equal(fields[0], "UPID")) {
        return job_fail(error, JOB_IN_DOUBT, "Proxmox's reply to %s %s names no task.",
                        request->method, request->path);
    }

    g_autofree char *path = proxmox_path("nodes", fields[1], "tasks", upid, NULL);

    return follow(job, &(Task){ fields[5], fields[1], path }, kind, error);
}
