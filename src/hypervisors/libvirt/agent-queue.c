/* Queues the calls to guest agents. */
#include "hypervisors/libvirt/agent-queue.h"

#include "hypervisors/libvirt/call-table.h"
#include "hypervisors/libvirt/look.h"

/* Nothing tells us when a call of another process ends, so the queue polls the call table. */
#define RETRY_PAUSE MILLISECONDS(2)

/* libvirt gives up on the lock of a VM's agent after 30 s. */
#define LOCK_WAIT SECONDS(29)

/* The daemon starts with five worker threads. It can fail to add one when several calls arrive at
 * the same moment, and if all of its threads then hang, it never adds another. So once a few calls
 * are under way, the next one starts only when the one before it has ended or is this old. */
#define STAGGER MILLISECONDS(10)
enum {
    MAX_UNSTAGGERED_CALLS = 4
};

/* No call has a shorter time limit than this, so a call that fails sooner has not timed out. */
#define SHORTEST_TIME_LIMIT SECONDS(1)

/* This is the pause between checks of old entries. Without it, checks would repeat without end
 * while the daemon is unreachable, since each would fail at once and free nothing. */
#define CHECK_PAUSE MILLISECONDS(100)

/* Wraps the caller's job, in order to update the call table around it. */
typedef struct {
    WorkerJob job;
    WorkerJob *inner;
    GError **error;
    int *time_limit;
    CallTable *table;
    CallRecord record;
    bool has_run;
    AgentQueue *queue; /* Only the loop uses it. */
} QueuedCall;

struct AgentQueue {
    Workers *workers;
    LibvirtHost *host;
    CallTable *table; /* NULL until the first use, by when the daemon is known */
    GQueue waiting;   /* of QueuedCall */
    Timer retry;
    int64_t next_check;
    const QueuedCall *latest; /* the call that started last, or NULL if it has ended */
};

/* libvirt lets one call at a time talk to a VM's agent. This tells whether a call that has ended
 * held that lock, which proves that all earlier calls to the VM have ended as well. */
static bool got_past_lock(const GError *error, int64_t duration)
{
    const Reason reason = error_reason(error);

    if (reason == REASON_UNREACHABLE || reason == REASON_DENIED || reason == REASON_UNTRUSTED)
        return false;
    return !error || duration < LOCK_WAIT;
}

static void run_call(WorkerJob *job)
{
    QueuedCall *call = (QueuedCall *)job;

    call->inner->type->run(call->inner);
    call->has_run = true;

    const int64_t duration = g_get_monotonic_time() - call->record.began;
    libvirt_call_table_remove(call->table, &call->record, got_past_lock(*call->error, duration));
    if (error_is(*call->error, REASON_AGENT_SILENT) && duration >= SHORTEST_TIME_LIMIT)
        libvirt_call_table_note_silence(call->table, &call->record);
}

static void finish_call(WorkerJob *job)
{
    QueuedCall *call = (QueuedCall *)job;
    AgentQueue *queue = call->queue;

    if (queue->latest == call)
        queue->latest = NULL;
    if (queue->waiting.length > 0)
        timer_start_within(&queue->retry, 0);
    if (call->inner->type->finish)
        call->inner->type->finish(call->inner);
}

static void free_call(WorkerJob *job)
{
    QueuedCall *call = (QueuedCall *)job;

    if (call->record.began != 0 && !call->has_run)
        libvirt_call_table_remove(call->table, &call->record, false);
    call->inner->type->free(call->inner);
    libvirt_call_table_unref(call->table);
    g_free(call);
}

static QueuedCall *queued_call_new(AgentQueue *queue, const AgentRequest *request)
{
    static const WorkerJobType type = { run_call, finish_call, free_call };
    QueuedCall *call = g_new(QueuedCall, 1);

    *call = (QueuedCall){
        .job.type = &type,
        .inner = request->job,
        .error = request->error,
        .time_limit = request->time_limit,
        .table = libvirt_call_table_ref(queue->table),
        .record.wanted_since = g_get_monotonic_time(),
        .queue = queue,
    };
    g_strlcpy(call->record.uuid, request->uuid, sizeof call->record.uuid);
    return call;
}

static void start_call(AgentQueue *queue, QueuedCall *call)
{
    *call->time_limit = call->record.time_limit;
    queue->latest = call;
    workers_submit(queue->workers, POOL_AGENT, &call->job);
}

static void refuse_call(AgentQueue *queue, QueuedCall *call)
{
    g_set_error_literal(
        call->error, REASON_ERROR, REASON_AGENT_SILENT,
        "The guest agent has left earlier calls unanswered, so guestip asks it only now and then. "
        "If that lasts, restart qemu-guest-agent in the guest.");
    workers_post(queue->workers, &call->job);
}

/* A call that is made only to learn whether an old entry of the call table can be freed. The
 * entry's VM may have recovered or been deleted, and no wait may ever ask for it again. */

typedef struct {
    WorkerJob job;
    LibvirtHost *host;
    char uuid[VIR_UUID_STRING_BUFLEN];
    int time_limit;
    GError *error;
} EntryCheck;

static bool ask_for_interfaces(virConnect *connection, const LibvirtHostInfo *host_info, void *data,
                               GError **error)
{
    const EntryCheck *check = data;
    g_autoptr(virDomain) handle = libvirt_look_up_domain(connection, check->uuid, error);
    LibvirtLook look = { .handle = handle, .time_limit = check->time_limit };
    g_autoptr(Observation) unwanted = handle ? libvirt_look_at_agent(&look, error) : NULL;
    return unwanted != NULL;
}

static void run_check(WorkerJob *job)
{
    EntryCheck *check = (EntryCheck *)job;
    libvirt_host_call(check->host, POOL_AGENT, ask_for_interfaces, check, &check->error);
}

static void free_check(WorkerJob *job)
{
    EntryCheck *check = (EntryCheck *)job;

    g_clear_error(&check->error);
    libvirt_host_unref(check->host);
    g_free(check);
}

static void start_check(AgentQueue *queue, int64_t now)
{
    static const WorkerJobType type = { .run = run_check, .free = free_check };
    EntryCheck wanted = { .job.type = &type, .host = queue->host };
    if (now < queue->next_check ||
        !libvirt_call_table_pick_unchecked(queue->table, now, wanted.uuid))
        return;
    queue->next_check = now + CHECK_PAUSE;

    EntryCheck *check = g_memdup2(&wanted, sizeof wanted);
    libvirt_host_ref(check->host);
    QueuedCall *call = queued_call_new(
        queue, &(AgentRequest){ &check->job, &check->error, check->uuid, &check->time_limit });
    if (libvirt_call_table_enter(queue->table, &call->record, now) != ADMISSION_GRANTED) {
        free_call(&call->job);
        return;
    }
    start_call(queue, call);
}

static bool must_stagger(const AgentQueue *queue, int64_t now)
{
    return queue->latest && now - queue->latest->record.began < STAGGER &&
           libvirt_call_table_count(queue->table, now) >= MAX_UNSTAGGERED_CALLS;
}

static void start_waiting_calls(void *data)
{
    AgentQueue *queue = data;
    const int64_t now = g_get_monotonic_time();

    if (!must_stagger(queue, now))
        start_check(queue, now);
    for (GList *link = queue->waiting.head, *next; link && !must_stagger(queue, now); link = next) {
        QueuedCall *call = link->data;
        const Admission admission = libvirt_call_table_enter(queue->table, &call->record, now);

        next = link->next;
        if (admission == ADMISSION_LATER)
            continue;
        g_queue_delete_link(&queue->waiting, link);
        if (admission == ADMISSION_GRANTED)
            start_call(queue, call);
        else
            refuse_call(queue, call);
    }
    if (queue->waiting.length > 0)
        timer_start_within(&queue->retry, RETRY_PAUSE);
}

static void open_call_table(AgentQueue *queue)
{
    if (!queue->table)
        queue->table = libvirt_call_table_open(libvirt_host_daemon_uri(queue->host));
}

void libvirt_agent_queue_submit(AgentQueue *queue, const AgentRequest *request)
{
    open_call_table(queue);
    g_queue_push_tail(&queue->waiting, queued_call_new(queue, request));
    start_waiting_calls(queue);
}

void libvirt_agent_queue_note_agent_started(AgentQueue *queue, const char *uuid)
{
    open_call_table(queue);
    libvirt_call_table_forget_silence(queue->table, uuid);
}

AgentQueue *libvirt_agent_queue_new(Loop *loop, Workers *workers, LibvirtHost *host)
{
    AgentQueue *queue = g_new0(AgentQueue, 1);

    queue->workers = workers;
    queue->host = host;
    timer_init(&queue->retry, loop, start_waiting_calls, queue);
    return queue;
}

void libvirt_agent_queue_free(AgentQueue *queue)
{
    timer_stop(&queue->retry);
    for (QueuedCall *call; (call = g_queue_pop_head(&queue->waiting));)
        free_call(&call->job);
    g_clear_pointer(&queue->table, libvirt_call_table_unref);
    g_free(queue);
}
