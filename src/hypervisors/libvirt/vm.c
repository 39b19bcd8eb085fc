/* A domain that is being followed: what is known of it, and its looks under way. */
#include "hypervisors/libvirt/vm.h"

#include "hypervisors/agent/agent.h"
#include "hypervisors/libvirt/agent-errors.h"
#include "hypervisors/libvirt/look-wire.h"
#include "hypervisors/libvirt/look.h"
#include "hypervisors/libvirt/passthrough.h"

typedef struct LookJob LookJob;

struct Vm {
    Connection *connection;
    const VmListener *listener;
    char *uuid;
    LookJob *looks[N_TOPICS];
    Agent *agent; /* for routes and cloud-init; NULL until wanted */
    Passthrough *passthrough;

    /* From the last look at the machine. */
    DomainDef *domain;
    LibvirtHostInfo host_info;
    int run_id; /* 0 if there was none in this boot */
    int64_t balloon_time;

    LibvirtBoot *boot;
    unsigned boot_count;
    bool agent_is_away; /* and an event will say when that ends */
    bool agent_was_asked;
    bool agent_is_allowed;   /* only a call shows that a socket of the daemon's is read-only */
    Observation *neighbours; /* the latest, or NULL */
    LibvirtCapture *capture; /* NULL until wanted */
    GuestActivity activity;
    GTask *remote_table_task; /* a look at the neighbours that waits for the hypervisor's shell */
};

struct LookJob {
    WorkerJob job;
    LibvirtHost *host;
    char *uuid;
    Topic topic;
    LibvirtLook look;
    Observation *observation;
    GError *error;

    /* The loop's own. Both are NULL once the VM is detached. */
    Vm *vm;
    GTask *task;
    unsigned boot_count;
};

static const LibvirtLookFunc look_funcs[N_TOPICS] = {
    [TOPIC_MACHINE] = libvirt_look_at_machine,
    [TOPIC_AGENT] = libvirt_look_at_agent,
    [TOPIC_LEASE] = libvirt_look_at_leases,
    [TOPIC_NEIGHBOUR] = libvirt_look_at_neighbours,
};

static void notify(const Vm *vm, TopicSet topics)
{
    vm->listener->changed(vm->listener->data, topics);
}

static int64_t now(const Vm *vm)
{
    return loop_now(vm->connection->endpoint->loop);
}

static void replace_boot(Vm *vm, bool witnessed)
{
    vm->activity = (GuestActivity){ 0 };
    libvirt_boot_unref(vm->boot);
    vm->boot = libvirt_boot_new(witnessed);
}

static void begin_boot(Vm *vm, bool witnessed)
{
    replace_boot(vm, witnessed);
    vm->boot_count++;
    if (vm->agent)
        agent_note_reboot(vm->agent);
    vm->run_id = 0;
    vm->balloon_time = 0;
    g_clear_pointer(&vm->neighbours, observation_unref);
    if (vm->capture)
        libvirt_capture_forget(vm->capture);

    vm->listener->rebooted(vm->listener->data);
}

/* Without an event, a start shows in the id, and a reboot in the balloon's stamp. */
static bool shows_another_boot(const Vm *vm, const LibvirtLook *look)
{
    if (vm->run_id != 0 && look->run_id > 0 && look->run_id != vm->run_id)
        return true;
    return vm->balloon_time != 0 && look->balloon_time > vm->balloon_time;
}

static void learn_machine(Vm *vm, const LibvirtLook *look)
{
    const bool devices_changed =
        vm->domain && !libvirt_domain_same_devices(vm->domain, look->domain);
    const bool agent_was_away = vm->agent_is_away;

    if (shows_another_boot(vm, look))
        begin_boot(vm, false);

    g_clear_pointer(&vm->domain, libvirt_domain_unref);
    vm->domain = libvirt_domain_ref(look->domain);
    vm->host_info = look->host_info;
    vm->run_id = look->run_id;
    if (look->wants_activity)
        libvirt_activity_add_sample(&vm->activity, &look->activity, now(vm));
    vm->balloon_time = MAX(vm->balloon_time, look->balloon_time);
    vm->agent_is_away =
        vm->host_info.has_events && vm->domain->channel == AGENT_CHANNEL_DISCONNECTED;

    /* A look that was overtaken by the agent's event has undone it, and no other will come. */
    if (agent_was_away && !vm->agent_is_away)
        notify(vm, AGENT_TOPICS);
    if (devices_changed && vm->capture)
        libvirt_capture_listen(vm->capture, vm->domain, NULL);
    if (devices_changed)
        notify(vm, ALL_TOPICS & ~TOPIC_BIT(TOPIC_MACHINE));
}

static bool look_on_connection(virConnect *connection, const LibvirtHostInfo *host_info, void *data,
                               GError **error)
{
    LookJob *job = data;
    g_autoptr(virDomain) handle = libvirt_look_up_domain(connection, job->uuid, error);
    if (!handle)
        return false;

    job->look.connection = connection;
    job->look.handle = handle;
    job->look.host_info = *host_info;
    job->observation = look_funcs[job->topic](&job->look, error);
    return job->observation != NULL;
}

static void run_look(WorkerJob *base)
{
    LookJob *job = (LookJob *)base;
    const LibvirtPool pool = job->topic == TOPIC_AGENT ? POOL_AGENT : POOL_QUERY;

    libvirt_host_call(job->host, pool, look_on_connection, job, &job->error);
}

static void learn(Vm *vm, const LookJob *job)
{
    if (job->topic == TOPIC_MACHINE)
        learn_machine(vm, &job->look);
    if (job->topic == TOPIC_NEIGHBOUR) {
        g_clear_pointer(&vm->neighbours, observation_unref);
        vm->neighbours = observation_ref(job->observation);
    }
}

/* libvirt is asked for a remote host's neighbours when its shell has failed, so this look says why.
 */
static void explain_missing_shell(const Vm *vm, LookJob *job)
{
    const RemoteAsker *remote = libvirt_asker_remote(vm->connection->asker, &vm->host_info);
    const char *failure = remote ? libvirt_remote_asker_failure(remote) : NULL;

    if (failure && job->observation)
        observation_add_note(job->observation, "%s", failure);
    else if (failure)
        g_prefix_error(&job->error, "%s ", failure);
}

static void finish_look(WorkerJob *base)
{
    LookJob *job = (LookJob *)base;
    Vm *vm = job->vm;
    if (!vm)
        return;

    vm->looks[job->topic] = NULL;
    if (job->topic == TOPIC_NEIGHBOUR)
        explain_missing_shell(vm, job);
    if (job->topic == TOPIC_AGENT)
        vm->agent_is_allowed = !error_is(job->error, REASON_NO_SOURCE);
    if (!job->observation) {
        task_give_error(job->task, g_steal_pointer(&job->error));
        return;
    }
    if (job->boot_count == vm->boot_count)
        learn(vm, job);
    task_give_observation(job->task, g_steal_pointer(&job->observation));
}

static void free_look(WorkerJob *base)
{
    LookJob *job = (LookJob *)base;

    g_clear_pointer(&job->observation, observation_unref);
    g_clear_error(&job->error);
    g_clear_pointer(&job->look.domain, libvirt_domain_unref);
    libvirt_boot_unref(job->look.boot);
    libvirt_host_unref(job->host);
    g_free(job->uuid);
    g_free(job);
}

static void submit_look(Vm *vm, LibvirtPool pool, Topic topic, GTask *task)
{
    static const WorkerJobType type = { run_look, finish_look, free_look };
    Connection *connection = vm->connection;
    LookJob *job = g_new(LookJob, 1);

    *job = (LookJob){
        .job.type = &type,
        .host = libvirt_host_ref(connection->host),
        .uuid = g_strdup(vm->uuid),
        .topic = topic,
        .look.networks = libvirt_host_networks(connection->host),
        .look.boot = libvirt_boot_ref(vm->boot),
        .look.domain = vm->domain ? libvirt_domain_ref(vm->domain) : NULL,
        .look.wants_activity = libvirt_activity_awaits_sample(&vm->activity),
        .vm = vm,
        .task = task,
        .boot_count = vm->boot_count,
    };
    vm->looks[topic] = job;
    if (pool == POOL_AGENT)
        libvirt_agent_queue_submit(
            connection->agent_queue,
            &(AgentRequest){ &job->job, &job->error, vm->uuid, &job->look.time_limit });
    else
        workers_submit(connection->workers, pool, &job->job);
}

static void on_wire_news(void *data)
{
    /* A guest that shows an address has it, or is about to: the moment to ask its agent. */
    notify(data, TOPIC_BIT(TOPIC_WIRE) | TOPIC_BIT(TOPIC_AGENT));
}

static bool listen_to_wire(Vm *vm, GError **error)
{
    if (!vm->capture) {
        const Connection *connection = vm->connection;
        vm->capture =
            libvirt_capture_new(connection->endpoint->loop, connection->workers, on_wire_news, vm);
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
    return listen_to_wire(vm, error) ? libvirt_capture_observe(vm->capture) : NULL;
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

/* A login for the table is worth it only while no agent answers. */
static void look_at_remote_neighbours(Vm *vm, RemoteAsker *remote, GTask *task)
{
    GError *error = NULL;

    if (!libvirt_check_talks_to_host(vm->domain, &error))
        task_give_error(task, error);
    else if (!vm->listener->needs_candidates)
        task_give_observation(task, observation_new());
    else if (libvirt_remote_asker_read_table(remote))
        vm->remote_table_task = task;
    else
        submit_look(vm, POOL_QUERY, TOPIC_NEIGHBOUR, task);
}

void libvirt_vm_handle_remote_table(Vm *vm, const GArray *table)
{
    GTask *task = g_steal_pointer(&vm->remote_table_task);

    if (task && table)
        task_give_observation(task,
                              libvirt_observe_neighbours(vm->domain, table, VALIDITY_UNPROVEN));
    else if (task)
        submit_look(vm, POOL_QUERY, TOPIC_NEIGHBOUR, task);
}

/* Why the agent need not be asked, if that is known. */
static GError *agent_obstacle(const Vm *vm)
{
    if (vm->domain->channel == AGENT_CHANNEL_ABSENT)
        return libvirt_error_agent_has_no_channel();
    if (vm->domain->channel == AGENT_CHANNEL_UNUSABLE)
        return libvirt_error_agent_has_unusable_channel();
    if (vm->host_info.read_only)
        return libvirt_error_agent_needs_write_access();
    return vm->agent_is_away && vm->agent_is_allowed ? libvirt_error_agent_not_connected() : NULL;
}

static void ask_agent(Vm *vm, GTask *task)
{
    GError *obstacle = agent_obstacle(vm);

    /* Once the first answer has not ended a wait, frames are the cue even if they are no source. */
    if (vm->agent_was_asked && vm->listener->keeps_looking && !vm->capture &&
        libvirt_host_is_local(&vm->host_info))
        listen_to_wire(vm, NULL);
    vm->agent_was_asked = true;

    if (obstacle)
        task_give_error(task, obstacle);
    else
        submit_look(vm, POOL_AGENT, TOPIC_AGENT, task);
}

static void execute(Vm *vm, const char *command, json_object *arguments, GTask *task)
{
    libvirt_passthrough_start(vm->connection, vm->uuid, command, arguments, task, &vm->passthrough);
}

static void ask_agent_directly(Vm *vm, Topic topic, GTask *task)
{
    static const AgentTransport transport = { .execute = execute };
    GError *obstacle = agent_obstacle(vm);

    if (obstacle) {
        task_give_error(task,
                        topic == TOPIC_AGENT ? obstacle : libvirt_error_agent_required(obstacle));
        return;
    }
    if (!vm->agent)
        vm->agent = agent_new(&transport, vm);
    agent_look(vm->agent, topic, task);
}

static void follow_signs(Vm *vm, Topic topic)
{
    if (topic == TOPIC_LEASE)
        libvirt_host_monitor_follow_leases(vm->connection->monitor);
    else if (topic == TOPIC_NEIGHBOUR)
        libvirt_host_monitor_follow_neighbours(vm->connection->monitor);
    else
        return;

    /* Even where they are no source, only the frames tell that the firmware has the address. */
    if (vm->listener->needs_candidates && vm->listener->keeps_looking && !vm->capture)
        listen_to_wire(vm, NULL);
}

void libvirt_vm_look(Vm *vm, Topic topic, GTask *task)
{
    if (topic != TOPIC_MACHINE && !vm->domain) {
        task_fail(task, REASON_NOT_RUNNING, "It is starting.");
        return;
    }

    RemoteAsker *remote = libvirt_asker_remote(vm->connection->asker, &vm->host_info);
    if (libvirt_host_is_local(&vm->host_info))
        follow_signs(vm, topic);

    if (topic == TOPIC_WIRE)
        look_at_wire(vm, task);
    else if (topic == TOPIC_NEIGHBOUR && remote)
        look_at_remote_neighbours(vm, remote, task);
    else if (topic == TOPIC_AGENT && !vm->listener->wants_alias_names)
        ask_agent(vm, task);
    else if (TOPIC_BIT(topic) & AGENT_TOPICS)
        ask_agent_directly(vm, topic, task);
    else
        submit_look(vm, POOL_QUERY, topic, task);
}

static const SnoopEntry *find_snooped(const Vm *vm, const Mac *mac, const Address *address)
{
    return vm->capture ? libvirt_capture_find(vm->capture, mac, address) : NULL;
}

/* A guest that checks each sender's route answers only on the first of its NICs on a network. */
static const DomainNic *first_on_same_bridge(const DomainDef *domain, const DomainNic *nic)
{
    for (unsigned i = 0; nic->bridge && i < domain->nics->len; i++) {
        if (g_strcmp0(libvirt_domain_nic(domain, i)->bridge, nic->bridge) == 0)
            return libvirt_domain_nic(domain, i);
    }
    return nic;
}

AskedBy libvirt_vm_ask(Vm *vm, const Question *question)
{
    const DomainNic *nic = vm->domain ? libvirt_domain_find_nic(vm->domain, &question->mac) : NULL;
    const SnoopEntry *entry = find_snooped(vm, &question->mac, &question->address);

    if (!nic)
        return ASKED_NOT_AT_ALL;
    libvirt_activity_note_question(&vm->activity, question, now(vm));

    Question routed = *question;
    if (question->serial % 3 == 2 && libvirt_host_is_local(&vm->host_info)) {
        nic = first_on_same_bridge(vm->domain, nic);
        routed.mac = nic->mac;
    }
    return libvirt_asker_ask(vm->connection->asker, &routed, &vm->host_info, nic,
                             entry ? &entry->tags : &(VlanTags){ 0 });
}

int libvirt_vm_relay(Vm *vm, const Address *address, uint16_t port, bool wants_greeting)
{
    RemoteAsker *remote = libvirt_asker_remote(vm->connection->asker, &vm->host_info);
    return remote ? libvirt_remote_asker_relay(remote, address, port, wants_greeting) : -1;
}

char **libvirt_vm_tunnel_command(Vm *vm, const Address *address, uint16_t port)
{
    const RemoteAsker *remote = libvirt_asker_remote(vm->connection->asker, &vm->host_info);
    return remote ? libvirt_remote_asker_tunnel_command(remote, address, port) : NULL;
}

void libvirt_vm_handle_answer(Vm *vm, const ReceivedAnswer *received)
{
    const DomainNic *nic =
        vm->domain ? libvirt_domain_find_nic(vm->domain, &received->answer.mac) : NULL;
    if (!nic || !libvirt_answer_is_from(received, nic))
        return;

    Answer answer = received->answer;
    const SnoopEntry *entry = find_snooped(vm, &answer.mac, &answer.address);
    if (entry && entry->validity == VALIDITY_FIRMWARE)
        answer.kind = ANSWER_FIRMWARE;

    if (answer.kind == ANSWER_ENTRY_TRUSTED) {
        answer.kind = libvirt_activity_judge_entry(&vm->activity, received, now(vm));
        if (libvirt_activity_request_sample(&vm->activity, now(vm)))
            notify(vm, TOPIC_BIT(TOPIC_MACHINE));
    }
    vm->listener->answered(vm->listener->data, &answer);
}

void libvirt_vm_handle_event(Vm *vm, LibvirtEventKind kind)
{
    switch (kind) {
    case EVENT_BOOTED:
    case EVENT_REBOOTED:
    case EVENT_RESTORED:
        begin_boot(vm, kind != EVENT_RESTORED);
        break;
    case EVENT_AGENT_CONNECTED:
    case EVENT_AGENT_DISCONNECTED:
        vm->agent_is_away = kind == EVENT_AGENT_DISCONNECTED;
        if (!vm->agent_is_away)
            libvirt_agent_queue_note_agent_started(vm->connection->agent_queue, vm->uuid);
        notify(vm, TOPIC_BIT(TOPIC_MACHINE) | AGENT_TOPICS);
        break;
    case EVENT_CONNECTION:
        /* A reboot may have gone unseen, so date the leases afresh. */
        replace_boot(vm, false);
        vm->agent_is_away = false;
        notify(vm, ALL_TOPICS);
        break;
    case EVENT_DEFINITION:
    case EVENT_STATE:
        notify(vm, TOPIC_BIT(TOPIC_MACHINE));
        break;
    }
}

void libvirt_vm_handle_lease_change(Vm *vm, const char *bridge)
{
    for (unsigned i = 0; vm->domain && i < vm->domain->nics->len; i++) {
        if (g_strcmp0(libvirt_domain_nic(vm->domain, i)->bridge, bridge) == 0) {
            notify(vm, TOPIC_BIT(TOPIC_LEASE) | TOPIC_BIT(TOPIC_AGENT));
            return;
        }
    }
}

void libvirt_vm_handle_neighbour(Vm *vm, const Neighbour *neighbour)
{
    if (vm->domain && libvirt_domain_find_nic(vm->domain, &neighbour->mac) &&
        !libvirt_find_seen_address(vm->neighbours, &neighbour->address))
        notify(vm, TOPIC_BIT(TOPIC_NEIGHBOUR));
}

Vm *libvirt_vm_attach(Connection *connection, const FoundVm *found, const VmListener *listener)
{
    Vm *vm = g_new0(Vm, 1);

    vm->connection = connection;
    vm->listener = listener;
    vm->uuid = g_strdup(found->id);
    vm->boot = libvirt_boot_new(false);
    g_hash_table_insert(connection->vms, vm->uuid, vm);
    return vm;
}

void libvirt_vm_detach(Vm *vm)
{
    g_clear_pointer(&vm->agent, agent_close);
    if (vm->passthrough)
        libvirt_passthrough_abandon(vm->passthrough);
    for (int topic = 0; topic < N_TOPICS; topic++) {
        LookJob *job = vm->looks[topic];
        if (!job)
            continue;
        job->vm = NULL;
        task_fail(g_steal_pointer(&job->task), REASON_UNREACHABLE, "The client is closing.");
    }
    if (vm->remote_table_task)
        task_fail(vm->remote_table_task, REASON_UNREACHABLE, "The client is closing.");

    g_hash_table_remove(vm->connection->vms, vm->uuid);
    g_clear_pointer(&vm->capture, libvirt_capture_free);
    g_clear_pointer(&vm->neighbours, observation_unref);
    g_clear_pointer(&vm->domain, libvirt_domain_unref);
    libvirt_boot_unref(vm->boot);
    g_free(vm->uuid);
    g_free(vm);
}
