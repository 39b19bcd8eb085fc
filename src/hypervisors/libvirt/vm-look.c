/* Chooses how to look at each topic of a VM. */
#include "hypervisors/libvirt/vm-look.h"

#include "hypervisors/libvirt/agent-errors.h"
#include "hypervisors/libvirt/look-job.h"

static void on_capture_changed(void *data)
{
    /* A guest whose frames show an address has it or is about to, so its agent is asked now too. */
    libvirt_vm_notify(data, TOPIC_BIT(TOPIC_WIRE) | TOPIC_BIT(TOPIC_AGENT));
}

static bool start_capture(Vm *vm, GError **error)
{
    if (!vm->capture) {
        const Connection *connection = vm->connection;
        vm->capture = libvirt_capture_new(connection->endpoint->loop, connection->workers,
                                          on_capture_changed, vm);
    }
    return libvirt_capture_listen(vm->capture, vm->domain, error);
}

static Observation *observe_wire(Vm *vm, GError **error)
{
    if (!libvirt_host_is_local(&vm->host_info)) {
        g_set_error(error, REASON_ERROR, REASON_NO_SOURCE,
                    "The guest's frames can be read only on the host that it runs on.");
        return NULL;
    }
    if (!vm->listener->keeps_looking)
        return libvirt_capture_observe_nothing(vm->domain, error);
    return start_capture(vm, error) ? libvirt_capture_observe(vm->capture) : NULL;
}

static void look_at_wire(Vm *vm, GTask *task)
{
    GError *error = NULL;
    Observation *observation = observe_wire(vm, &error);

    if (observation)
        task_give_observation(task, observation);
    else
        task_give_error(task, error);
}

static void look_at_local_neighbours(Vm *vm, GTask *task)
{
    GError *error = NULL;
    const GArray *table = libvirt_check_can_be_neighbour(vm->domain, &error)
                              ? libvirt_host_monitor_neighbours(vm->connection->monitor, &error)
                              : NULL;

    if (!table) {
        task_give_error(task, error);
        return;
    }
    g_clear_pointer(&vm->neighbours, observation_unref);
    vm->neighbours = libvirt_observe_neighbours(vm->domain, table);
    task_give_observation(task, observation_ref(vm->neighbours));
}

/* Reading the table takes one more ssh login, which is worth it only while no agent answers. */
static void look_at_remote_neighbours(Vm *vm, RemoteAsker *remote, GTask *task)
{
    GError *error = NULL;

    if (!libvirt_check_can_be_neighbour(vm->domain, &error))
        task_give_error(task, error);
    else if (!vm->listener->needs_candidates)
        task_give_observation(task, observation_new());
    else if (libvirt_remote_asker_read_table(remote))
        vm->remote_table_task = task;
    else
        libvirt_look_job_start(vm, TOPIC_NEIGHBOUR, task);
}

void libvirt_vm_handle_remote_table(Vm *vm, const GArray *table)
{
    GTask *task = g_steal_pointer(&vm->remote_table_task);

    if (task && table)
        task_give_observation(task, libvirt_observe_neighbours(vm->domain, table));
    else if (task)
        libvirt_look_job_start(vm, TOPIC_NEIGHBOUR, task);
}

/* Gives the error that a call to the agent would bring, if that is known without making the
 * call. */
static GError *known_agent_error(const Vm *vm)
{
    if (vm->domain->channel == AGENT_CHANNEL_ABSENT)
        return libvirt_error_agent_has_no_channel();
    if (vm->domain->channel == AGENT_CHANNEL_UNUSABLE)
        return libvirt_error_agent_has_unusable_channel();
    if (vm->host_info.read_only)
        return libvirt_error_agent_needs_write_access();
    return vm->agent_is_disconnected && vm->agent_is_allowed ? libvirt_error_agent_not_connected()
                                                             : NULL;
}

static void ask_agent(Vm *vm, GTask *task)
{
    GError *error = known_agent_error(vm);

    /* If the first answer has not ended the wait, the guest's frames tell when to ask again. So
     * they are captured even if the user has not chosen them as a source. */
    if (vm->agent_was_asked && vm->listener->keeps_looking && !vm->capture &&
        libvirt_host_is_local(&vm->host_info))
        start_capture(vm, NULL);
    vm->agent_was_asked = true;

    if (error)
        task_give_error(task, error);
    else
        libvirt_look_job_start(vm, TOPIC_AGENT, task);
}

static void execute(Vm *vm, const char *command, json_object *arguments, GTask *task)
{
    libvirt_passthrough_start(vm->connection, vm->uuid, command, arguments, task, &vm->passthrough);
}

static void ask_agent_by_passthrough(Vm *vm, Topic topic, GTask *task)
{
    static const AgentTransport transport = { .execute = execute };
    GError *error = known_agent_error(vm);

    if (error) {
        task_give_error(task, topic == TOPIC_AGENT ? error : libvirt_error_agent_required(error));
        return;
    }
    if (!vm->agent)
        vm->agent = agent_new(&transport, vm);
    agent_look(vm->agent, topic, task);
}

static void watch_for_changes(Vm *vm, Topic topic)
{
    if (topic != TOPIC_LEASE && topic != TOPIC_NEIGHBOUR)
        return;
    if (topic == TOPIC_LEASE)
        libvirt_host_monitor_follow_leases(vm->connection->monitor);

    /* Only the frames can show that an address belongs to the firmware, so they are captured even
     * if the user has not chosen them as a source. */
    if (vm->listener->needs_candidates && vm->listener->keeps_looking && !vm->capture)
        start_capture(vm, NULL);
}

void libvirt_vm_look(Vm *vm, Topic topic, GTask *task)
{
    if (topic != TOPIC_MACHINE && !vm->domain) {
        task_fail(task, REASON_NOT_RUNNING, "It is starting.");
        return;
    }

    RemoteAsker *remote = libvirt_asker_remote(vm->connection->asker, &vm->host_info);
    if (libvirt_host_is_local(&vm->host_info))
        watch_for_changes(vm, topic);

    if (topic == TOPIC_WIRE)
        look_at_wire(vm, task);
    else if (topic == TOPIC_NEIGHBOUR && libvirt_host_is_local(&vm->host_info))
        look_at_local_neighbours(vm, task);
    else if (topic == TOPIC_NEIGHBOUR && remote)
        look_at_remote_neighbours(vm, remote, task);
    else if (topic == TOPIC_AGENT && !vm->listener->wants_alias_names)
        ask_agent(vm, task);
    else if (TOPIC_BIT(topic) & AGENT_TOPICS)
        ask_agent_by_passthrough(vm, topic, task);
    else
        libvirt_look_job_start(vm, topic, task);
}

void libvirt_vm_abandon_looks(Vm *vm)
{
    g_clear_pointer(&vm->agent, agent_close);
    if (vm->passthrough)
        libvirt_passthrough_abandon(vm->passthrough);
    libvirt_look_jobs_abandon(vm);
    if (vm->remote_table_task)
        task_fail(vm->remote_table_task, REASON_UNREACHABLE, "The client is closing.");
}
