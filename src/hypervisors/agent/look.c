/* Looks at a guest through its agent. */
#include "core/agent-reply.h"
#include "hypervisors/agent/boot-id.h"
#include "hypervisors/agent/file.h"
#include "hypervisors/agent/host-keys.h"
#include "hypervisors/agent/routes.h"
#include "util/text.h"

enum {
    QUOTED_CHARACTERS = 200
};

/* The task's data. */
typedef struct {
    Agent *agent;
    Topic topic;
    GuestFiles files;
} Inquiry;

static void inquiry_free(void *data)
{
    Inquiry *inquiry = data;
    g_clear_pointer(&inquiry->files.known, g_hash_table_unref);
    agent_unref(inquiry->agent);
    g_free(inquiry);
}

/* Takes over both, of which one is NULL. */
static void conclude(GTask *task, Observation *observation, GError *error)
{
    const Inquiry *inquiry = g_task_get_task_data(task);
    Backoff *backoff = &inquiry->agent->backoff;

    if (inquiry->topic == TOPIC_CLOUD_INIT)
        backoff_note_answer(backoff, observation, error, g_get_monotonic_time());
    else if (error || inquiry->topic == TOPIC_BOOT_ID)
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

/* By files */

static void judge_files(GTask *task);

static void on_file(void *text, GError *error, void *task)
{
    Inquiry *inquiry = g_task_get_task_data(task);

    if (error) {
        conclude(task, NULL, error);
        return;
    }
    g_hash_table_insert(inquiry->files.known, (char *)inquiry->files.wanted, text);
    judge_files(task);
}

static Observation *observe_files(Inquiry *inquiry, GError **error)
{
    GuestFiles *files = &inquiry->files;

    switch (inquiry->topic) {
    case TOPIC_BOOT_ID:
        return boot_id_from_files(files, error);
    case TOPIC_ROUTES:
        return routes_from_files(files, error);
    case TOPIC_KEY_RENEWAL:
        return cloud_init_judge_key_renewal(files, error);
    case TOPIC_HOST_KEYS:
        return host_keys_from_files(files, error);
    default:
        return cloud_init_judge(files, &inquiry->agent->cloud_init, g_get_monotonic_time(), error);
    }
}

static void judge_files(GTask *task)
{
    Inquiry *inquiry = g_task_get_task_data(task);
    Agent *agent = inquiry->agent;
    GuestFiles *files = &inquiry->files;
    g_autoptr(GError) error = NULL;

    if (!files->known)
        files->known = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    files->wanted = NULL;

    g_autoptr(Observation) observation = observe_files(inquiry, &error);
    if (files->wanted)
        agent_read_file(agent, files->wanted, on_file, task);
    else
        conclude(task, g_steal_pointer(&observation), g_steal_pointer(&error));
}

/* By commands */

/* The agent's command fails as a whole if it cannot open one of the kernel's tables, and a guest
 * with IPv6 disabled has no /proc/net/ipv6_route. */
static bool lacks_route_table(const GError *error)
{
    return error && error->domain == AGENT_ERROR && strstr(error->message, "/proc/net/");
}

static void on_routes(void *value, GError *error, void *task)
{
    const Inquiry *inquiry = g_task_get_task_data(task);
    g_autoptr(json_object) list = value;

    if (agent_error_is_lasting(error) || lacks_route_table(error)) {
        g_error_free(error);
        inquiry->agent->lacks_route_command = true;
        judge_files(task);
        return;
    }
    Observation *routes = error ? NULL : routes_from_reply(list, &error);
    conclude(task, routes, error);
}

static void on_interfaces(void *value, GError *error, void *task)
{
    Agent *agent = ((Inquiry *)g_task_get_task_data(task))->agent;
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
    }

    if (error)
        conclude(task, NULL, error);
    else if (agent->interfaces)
        conclude(task, observation_ref(agent->interfaces), NULL);
    else
        conclude(task, NULL, g_error_copy(agent->interfaces_error));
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

    Inquiry *inquiry = g_new0(Inquiry, 1);
    inquiry->agent = agent_ref(agent);
    inquiry->topic = topic;
    g_task_set_task_data(task, inquiry, inquiry_free);

    if (topic == TOPIC_AGENT)
        agent_execute(agent, AGENT_INTERFACES_COMMAND, NULL, on_interfaces, task);
    else if (topic == TOPIC_ROUTES && !agent->lacks_route_command)
        agent_execute(agent, "guest-network-get-route", NULL, on_routes, task);
    else
        judge_files(task);
}
