/* Runs a look on a worker thread, and brings its result back to the VM. */
#include "hypervisors/libvirt/look-job.h"

#include "hypervisors/libvirt/reply-timer.h"

struct LookJob {
    WorkerJob job;
    LibvirtHost *host;
    char *uuid;
    Topic topic;
    LibvirtLook look;
    Observation *observation;
    GError *error;
    ReplyTimer reply_timer;

    /* Only the event loop uses these. vm and task are NULL once the job is abandoned. */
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

static LibvirtPool pool_of(Topic topic)
{
    return topic == TOPIC_AGENT ? POOL_AGENT : POOL_QUERY;
}

static bool look_on_connection(virConnect *connection, const LibvirtHostInfo *host_info, void *data,
                               GError **error)
{
    LookJob *job = data;
    libvirt_reply_timer_note_sent(&job->reply_timer);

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
    libvirt_host_call(job->host, pool_of(job->topic), look_on_connection, job, &job->error);
}

/* libvirt is asked for a remote host's neighbours only when ssh gave no shell there. This adds the
 * cause of that to the look's result. */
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
    libvirt_reply_timer_stop(&job->reply_timer);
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
    if (job->topic == TOPIC_MACHINE && job->boot_count == vm->boot_count)
        libvirt_vm_update_machine(vm, &job->look);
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

/* Takes the job from its VM, and returns its task for the caller to complete. */
static GTask *abandon(LookJob *job)
{
    job->vm->looks[job->topic] = NULL;
    job->vm = NULL;
    return g_steal_pointer(&job->task);
}

static void on_overdue(void *data)
{
    LookJob *job = data;
    task_give_error(abandon(job), libvirt_reply_timer_error(&job->reply_timer));
}

void libvirt_look_job_start(Vm *vm, Topic topic, GTask *task)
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
    libvirt_reply_timer_start(&job->reply_timer, connection, pool_of(topic), on_overdue, job);
    if (topic == TOPIC_AGENT)
        libvirt_agent_queue_submit(
            connection->agent_queue,
            &(AgentRequest){ &job->job, &job->error, vm->uuid, &job->look.time_limit });
    else
        workers_submit(connection->workers, POOL_QUERY, &job->job);
}

void libvirt_look_jobs_abandon(Vm *vm)
{
    for (int topic = 0; topic < N_TOPICS; topic++) {
        LookJob *job = vm->looks[topic];
        if (!job)
            continue;
        libvirt_reply_timer_stop(&job->reply_timer);
        task_fail(abandon(job), REASON_UNREACHABLE, "The client is closing.");
    }
}
