/* The Agent object, and the helpers with which a transport writes requests and reads replies. */
#include "hypervisors/agent/command.h"

G_DEFINE_QUARK(guestip_agent_error, agent_error)

GError *agent_error_new(const char *description)
{
    return g_error_new_literal(AGENT_ERROR, agent_classify_error(description), description);
}

/* No "id" is sent, since agents before 4.0 refuse one. A command's name needs no escapes. */
char *agent_format_request(const char *command, json_object *arguments)
{
    if (!arguments)
        return g_strconcat("{\"execute\":\"", command, "\"}", NULL);
    return g_strconcat("{\"execute\":\"", command, "\",\"arguments\":",
                       json_object_to_json_string_ext(arguments, JSON_C_TO_STRING_PLAIN), "}",
                       NULL);
}

static void release_json(void *value)
{
    json_object_put(value);
}

void agent_give_reply(GTask *task, json_object *reply)
{
    const char *description =
        json_member_string(json_member(reply, "error", json_type_object), "desc");
    json_object *value = NULL;

    if (json_object_object_get_ex(reply, "return", &value) && value) {
        g_task_return_pointer(task, json_object_get(value), release_json);
        g_object_unref(task);
    } else if (description) {
        task_give_error(task, agent_error_new(description));
    } else {
        task_fail(task, REASON_BAD_REPLY, "The agent's reply has neither a result nor an error.");
    }
}

Agent *agent_new(const AgentTransport *transport, Vm *vm)
{
    Agent *agent = g_rc_box_new0(Agent);
    agent->transport = transport;
    agent->vm = vm;
    return agent;
}

Agent *agent_ref(Agent *agent)
{
    return g_rc_box_acquire(agent);
}

static void agent_clear(void *data)
{
    Agent *agent = data;

    g_clear_pointer(&agent->interfaces, observation_unref);
    g_clear_error(&agent->interfaces_error);
    cloud_init_state_clear(&agent->cloud_init);
    backoff_reset(&agent->backoff);
}

void agent_unref(void *agent)
{
    g_rc_box_release_full(agent, agent_clear);
}

void agent_close(Agent *agent)
{
    agent->vm = NULL;
    agent_unref(agent);
}
