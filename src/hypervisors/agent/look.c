/* Looking at one topic through the agent. The interfaces and routes come from commands, and the
 * other topics from files in the guest. */
#include "core/agent-reply.h"
#include "hypervisors/agent/boot-id.h"
#include "hypervisors/agent/file.h"
#include "hypervisors/agent/host-keys.h"
#include "hypervisors/agent/routes.h"
#include "util/text.h"

enum {
    QUOTED_CHARACTERS = 200
};

/* One look that is under way. It is the data of that look's task. */
typedef struct {
    Agent *agent;
    Topic topic;
    GuestFiles files;
} AgentLook;

static void look_free(void *data)
{
    AgentLook *look = data;
    g_clear_pointer(&look->files.known, g_hash_table_unref);
    agent_unref(look->agent);
    g_free(look);
}

/* Completes the look's task. Takes over observation and error, one of which is NULL. */
static void finish_look(GTask *task, Observation *observation, GError *error)
{
    const AgentLook *look = g_task_get_task_data(task);
    Backoff *backoff = &look->agent->backoff;

    if (look->topic == TOPIC_CLOUD_INIT)
        backoff_note_answer(backoff, observation, error, g_get_monotonic_time());
    else if (error || look->topic == TOPIC_BOOT_ID)
        backoff_reset(backoff); /* The guest may be rebooting, or have just done so. */

    if (observation) {
        task_give_observation(task, observation);
    } else if (error->domain == AGENT_ERROR) {
        g_autofree char *excerpt = text_excerpt(error->message, QUOTED_CHARACTERS);
        task_fail(task, REASON_AGENT_SILENT, "The guest agent answers with an error: \"%s\".",
                  excerpt);
        g_error_free(error);
    } else {
        task_give_error(task, error);
    }
}

/* Topics that come from files */

static void judge_files(GTask *task);

static void on_file(void *text, GError *error, void *task)
{
    AgentLook *look = g_task_get_task_data(task);

    if (error) {
        finish_look(task, NULL, error);
        return;
    }
    g_hash_table_insert(look->files.known, (char *)look->files.wanted, text);
    judge_files(task);
}

static Observation *observe_files(AgentLook *look, GError **error)
{
    GuestFiles *files = &look->files;

    switch (look->topic) {
    case TOPIC_BOOT_ID:
        return boot_id_from_files(files, error);
    case TOPIC_ROUTES:
        return routes_from_files(files, error);
    case TOPIC_KEY_RENEWAL:
        return cloud_init_judge_key_renewal(files, error);
    case TOPIC_HOST_KEYS:
        return host_keys_from_files(files, error);
    default:
        return cloud_init_judge(files, &look->agent->cloud_init, g_get_monotonic_time(), error);
    }
}

static void judge_files(GTask *task)
{
    AgentLook *look = g_task_get_task_data(task);
    Agent *agent = look->agent;
    GuestFiles *files = &look->files;
    g_autoptr(GError) error = NULL;

    if (!files->known)
        files->known = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    files->wanted = NULL;

    g_autoptr(Observation) observation = observe_files(look, &error);
    if (files->wanted)
        agent_read_file(agent, files->wanted, on_file, task);
    else
        finish_look(task, g_steal_pointer(&observation), g_steal_pointer(&error));
}

/* Topics that come from commands */

/* The agent's command fails as a whole if it cannot open one of the kernel's tables, and a guest
 * with IPv6 disabled has no /proc/net/ipv6_route. */
static bool lacks_route_table(const GError *error)
{
    return error && error->domain == AGENT_ERROR && strstr(error->message, "/proc/net/");
}

static void on_routes(void *value, GError *error, void *task)
{
    const AgentLook *look = g_task_get_task_data(task);
    g_autoptr(json_object) list = value;

    if (agent_error_is_lasting(error) || lacks_route_table(error)) {
        g_error_free(error);
        look->agent->lacks_route_command = true;
        judge_files(task);
        return;
    }
    Observation *routes = error ? NULL : routes_from_reply(list, &error);
    finish_look(task, routes, error);
}

/* Returns the highest count of any one interface. A sum would fall whenever an interface goes, as
 * a container's does. */
static uint64_t count_packets_sent(json_object *list)
{
    const size_t n_interfaces =
        json_object_is_type(list, json_type_array) ? json_object_array_length(list) : 0;
    int64_t highest = 0;

    for (size_t i = 0; i < n_interfaces; i++) {
        json_object *interface = json_object_array_get_idx(list, i);
        json_object *statistics = json_member(interface, "statistics", json_type_object);
        const int64_t count = json_member_int(statistics, "tx-packets", 0);
        highest = MAX(highest, count);
    }
    return (uint64_t)highest;
}

static void on_interfaces(void *value, GError *error, void *task)
{
    Agent *agent = ((AgentLook *)g_task_get_task_data(task))->agent;
    g_autoptr(json_object) list = value;

    if (agent_error_is_lasting(error)) {
        task_fail(task, REASON_NO_SOURCE,
                  error->code == AGENT_ERROR_DISABLED
                      ? "The guest's agent has %s disabled. Allow it in the agent's settings "
                        "(--block-rpcs, --allow-rpcs), and restart the agent."
                      : "The guest's agent does not know %s. Install a newer one.",
                  AGENT_INTERFACES_COMMAND);
        g_error_free(error);
        return;
    }
    if (list) {
        g_clear_pointer(&agent->interfaces, observation_unref);
        g_clear_error(&agent->interfaces_error);
        agent->interfaces = agent_reply_read_interfaces(list, &agent->interfaces_error);
        if (agent->interfaces)
            agent->interfaces->packets_sent = count_packets_sent(list);
    }

    if (error)
        finish_look(task, NULL, error);
    else if (agent->interfaces)
        finish_look(task, observation_ref(agent->interfaces), NULL);
    else
        finish_look(task, NULL, g_error_copy(agent->interfaces_error));
}

static void repeat_answer(const Backoff *backoff, GTask *task)
{
    if (backoff->finished)
        task_give_observation(task, observation_ref(backoff->finished));
    else
        task_give_error(task, g_error_copy(backoff->running));
}

void agent_note_reboot(Agent *agent)
{
    backoff_reset(&agent->backoff);
}

void agent_look(Agent *agent, Topic topic, GTask *task)
{
    if (topic == TOPIC_CLOUD_INIT && backoff_is_pausing(&agent->backoff, g_get_monotonic_time())) {
        repeat_answer(&agent->backoff, task);
        return;
    }

    AgentLook *look = g_new0(AgentLook, 1);
    look->agent = agent_ref(agent);
    look->topic = topic;
    g_task_set_task_data(task, look, look_free);

    if (topic == TOPIC_AGENT)
        agent_execute(agent, AGENT_INTERFACES_COMMAND, NULL, on_interfaces, task);
    else if (topic == TOPIC_ROUTES && !agent->lacks_route_command)
        agent_execute(agent, "guest-network-get-route", NULL, on_routes, task);
    else
        judge_files(task);
}
