/* Passes a command straight through libvirt to a guest agent. */
#include "hypervisors/libvirt/passthrough.h"

#include "hypervisors/agent/agent.h"
#include "hypervisors/libvirt/agent-errors.h"
#include "hypervisors/libvirt/reply-timer.h"

#include <libvirt/libvirt-qemu.h>
#include <string.h>

enum {
    USUAL_TIME_LIMIT_SECONDS = 5
};

struct Passthrough {
    WorkerJob job;
    LibvirtHost *host;
    char *uuid;
    char *request;
    bool asks_for_addresses; /* Other sources can tell those if the agent cannot. */
    int time_limit;
    json_object *reply;
    GError *error;
    ReplyTimer reply_timer;

    /* Only the event loop uses these. */
    GTask *task; /* NULL once abandoned */
    Passthrough **under_way;
};

static GError *classify(const Passthrough *call, const virError *cause)
{
    if (libvirt_is_agent_refusal(cause))
        return agent_error_new(libvirt_agent_refusal_words(cause));

    GError *error = libvirt_error_from_agent(cause);
    return call->asks_for_addresses ? error : libvirt_error_agent_required(error);
}

static bool send_request(virConnect *connection, const LibvirtHostInfo *host_info, void *data,
                         GError **error)
{
    Passthrough *call = data;
    libvirt_reply_timer_note_sent(&call->reply_timer);

    g_autoptr(virDomain) handle = libvirt_look_up_domain(connection, call->uuid, error);
    if (!handle)
        return false;

    const int seconds = call->time_limit > 0 ? call->time_limit : USUAL_TIME_LIMIT_SECONDS;
    g_autofree char *text = virDomainQemuAgentCommand(handle, call->request, seconds, 0);
    if (!text) {
        g_propagate_error(error, classify(call, virGetLastError()));
        return false;
    }
    call->reply = json_read(text, strlen(text), error);
    return call->reply != NULL;
}

static void run(WorkerJob *job)
{
    Passthrough *call = (Passthrough *)job;
    libvirt_host_call(call->host, POOL_AGENT, send_request, call, &call->error);
}

static void finish(WorkerJob *job)
{
    Passthrough *call = (Passthrough *)job;
    libvirt_reply_timer_stop(&call->reply_timer);
    if (!call->task)
        return;

    *call->under_way = NULL;
    if (call->reply)
        agent_give_reply(call->task, call->reply);
    else
        task_give_error(call->task, g_steal_pointer(&call->error));
}

static void free_call(WorkerJob *job)
{
    Passthrough *call = (Passthrough *)job;

    json_object_put(call->reply);
    g_clear_error(&call->error);
    libvirt_host_unref(call->host);
    g_free(call->uuid);
    g_free(call->request);
    g_free(call);
}

static void on_overdue(void *data)
{
    Passthrough *call = data;

    *call->under_way = NULL;
    task_give_error(g_steal_pointer(&call->task), libvirt_reply_timer_error(&call->reply_timer));
}

void libvirt_passthrough_start(Connection *connection, const char *uuid, const char *command,
                               json_object *arguments, GTask *task, Passthrough **under_way)
{
    static const WorkerJobType type = { run, finish, free_call };
    Passthrough *call = g_new(Passthrough, 1);

    *call = (Passthrough){
        .job.type = &type,
        .host = libvirt_host_ref(connection->host),
        .uuid = g_strdup(uuid),
        .request = agent_format_request(command, arguments),
        .asks_for_addresses = g_str_equal(command, AGENT_INTERFACES_COMMAND),
        .task = task,
        .under_way = under_way,
    };
    *under_way = call;
    libvirt_reply_timer_start(&call->reply_timer, connection, POOL_AGENT, on_overdue, call);
    libvirt_agent_queue_submit(connection->agent_queue, &(AgentRequest){ &call->job, &call->error,
                                                                         uuid, &call->time_limit });
}

void libvirt_passthrough_abandon(Passthrough *call)
{
    *call->under_way = NULL;
    libvirt_reply_timer_stop(&call->reply_timer);
    task_fail(g_steal_pointer(&call->task), REASON_UNREACHABLE, "The client is closing.");
}
