/* Sending one command to the agent, and telling a blocked command from a frozen guest. */
#include "hypervisors/agent/command.h"

#include <string.h>

typedef struct {
    Agent *agent;
    const char *command; /* NULL to read path */
    json_object *arguments;
    const char *path;
    bool is_second_try;
    AgentCallback done;
    void *data;
} Call;

bool agent_error_is_lasting(const GError *error)
{
    return error && error->domain == AGENT_ERROR && error->code != AGENT_ERROR_OTHER;
}

json_object *agent_arguments(const char *key, json_object *value)
{
    json_object *arguments = json_object_new_object();
    json_object_object_add(arguments, key, value);
    return arguments;
}

static void finish(Call *call, void *value, GError *error)
{
    call->done(value, error, call->data);
    json_object_put(call->arguments);
    agent_unref(call->agent);
    g_free(call);
}

static void finish_as_frozen(Call *call)
{
    finish(call, NULL,
           g_error_new(REASON_ERROR, REASON_AGENT_SILENT,
                       "The guest's file systems are frozen, and its agent tells nothing until "
                       "they are thawed. That passes when a backup or snapshot ends."));
}

static void transmit(Call *call, const char *command, json_object *arguments,
                     GAsyncReadyCallback answered)
{
    const Agent *agent = call->agent;
    GTask *task = g_task_new(NULL, NULL, answered, call);

    if (!agent->vm)
        task_fail(task, REASON_UNREACHABLE, "The connection is closed.");
    else if (command)
        agent->transport->execute(agent->vm, command, arguments, task);
    else
        agent->transport->read_file(agent->vm, call->path, task);
}

static void on_answer(GObject *source, GAsyncResult *task, void *data);

/* Handles the answer to guest-fsfreeze-status, which is sent when a command was called disabled. A
 * frozen agent always serves it, so an agent that refuses it is not frozen. */
static void on_freeze_status(GObject *source, GAsyncResult *task, void *data)
{
    Call *call = data;
    g_autoptr(GError) error = NULL;
    g_autoptr(json_object) status = g_task_propagate_pointer(G_TASK(task), &error);

    if (error && error->domain != AGENT_ERROR) {
        finish(call, NULL, g_steal_pointer(&error));
    } else if (g_strcmp0(json_object_get_string(status), "frozen") == 0) {
        finish_as_frozen(call);
    } else {
        /* The guest may have been thawed between the two commands, so try the first again. */
        call->is_second_try = true;
        transmit(call, call->command, call->arguments, on_answer);
    }
}

static void on_answer(GObject *source, GAsyncResult *task, void *data)
{
    Call *call = data;
    g_autoptr(GError) error = NULL;
    void *value = g_task_propagate_pointer(G_TASK(task), &error);
    const bool is_disabled = g_error_matches(error, AGENT_ERROR, AGENT_ERROR_DISABLED);

    if (is_disabled && strstr(error->message, "frozen state"))
        finish_as_frozen(call);
    else if (is_disabled && !call->is_second_try)
        transmit(call, "guest-fsfreeze-status", NULL, on_freeze_status);
    else
        finish(call, value, g_steal_pointer(&error));
}

static void begin(const Call *original)
{
    Call *call = g_memdup2(original, sizeof *original);
    agent_ref(call->agent);
    transmit(call, call->command, call->arguments, on_answer);
}

void agent_execute(Agent *agent, const char *command, json_object *arguments, AgentCallback done,
                   void *data)
{
    begin(&(Call){ agent, command, arguments, .done = done, .data = data });
}

void agent_transport_read_file(Agent *agent, const char *path, AgentCallback done, void *data)
{
    begin(&(Call){ agent, .path = path, .done = done, .data = data });
}
