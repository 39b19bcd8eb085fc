/* A monitor keeps looking at one VM for all who subscribe. */
#include "engine/monitor-private.h"

#include <string.h>

enum {
    /* The pause between looks is this fraction of the time since the VM last changed, so a change
     * is seen late by about half a percent of the time that it was waited for. */
    QUIET_DIVISOR = 100,
    /* Each monitor adds this to the shortest pause, which caps the looks a second at 10,000. */
    PAUSE_PER_MONITOR_US = 100,
    /* Cheap looks may go up to 50,000 a second, as far as that keeps their pause this short. */
    CHEAP_PAUSE_PER_MONITOR_US = 20,
    CHEAP_CROWDED_PAUSE_MS = 200,
    RECONNECT_PAUSE_MS = 250,
    /* Routes and cloud-init take several agent commands. */
    LONG_PATIENCE_S = 8,
    /* While a VM stands in line for its agent call, its machine is looked at this rarely. */
    QUEUED_MACHINE_PAUSE_S = 30,
};

static Loop *loop_of(const Monitor *monitor)
{
    return monitor->host->engine->loop;
}

static bool uses_agent(Topic topic)
{
    return AGENT_TOPICS & TOPIC_BIT(topic);
}

bool monitor_vm_is_running(const Monitor *monitor)
{
    const Observation *machine = monitor->lines[TOPIC_MACHINE].look.seen;
    return machine && machine->state == VM_STATE_RUNNING;
}

bool line_is_active(const Line *line)
{
    const Monitor *monitor = line->monitor;
    return monitor->wanted & TOPIC_BIT(line->topic) &&
           (line->topic == TOPIC_MACHINE || monitor_vm_is_running(monitor));
}

static void look_clear(Look *look)
{
    g_clear_pointer(&look->seen, observation_unref);
    g_clear_error(&look->error);
}

static void line_clear(Line *line)
{
    g_clear_pointer(&line->reported, observation_unref);
    look_clear(&line->look);
}

void monitor_tell_subscribers(const Monitor *monitor, Topic topic, bool changed)
{
    for (const GSList *link = monitor->subscribers; link; link = link->next) {
        const Subscriber *subscriber = link->data;
        if (subscriber->topics & TOPIC_BIT(topic))
            subscriber->looked(subscriber->data, topic, changed);
    }
}

/* When to look */

static int64_t pause_for_crowding(const Line *line)
{
    const Hypervisor *host = line->monitor->host;
    const int64_t n_monitors = (int64_t)host->engine->n_monitors;
    const int64_t pause = n_monitors * PAUSE_PER_MONITOR_US;

    if (line->topic != TOPIC_AGENT || !host->backend->agent_looks_are_cheap)
        return pause;
    return CLAMP(MILLISECONDS(CHEAP_CROWDED_PAUSE_MS), n_monitors * CHEAP_PAUSE_PER_MONITOR_US,
                 pause);
}

static int64_t pause_after_look(const Line *line)
{
    const Monitor *monitor = line->monitor;
    const PollInterval *poll_interval = &monitor->host->backend->poll_interval[line->topic];
    const int eager_for =
        line->topic == TOPIC_AGENT ? monitor->host->backend->agent_fast_poll_ms : 0;
    const int64_t quiet =
        loop_now(loop_of(monitor)) - monitor->changed_at - MILLISECONDS(eager_for);

    int64_t pause = CLAMP(quiet / QUIET_DIVISOR, MILLISECONDS(poll_interval->shortest),
                          MILLISECONDS(poll_interval->longest));
    if (error_reason(line->look.error) == REASON_UNREACHABLE)
        pause = MAX(pause, MILLISECONDS(RECONNECT_PAUSE_MS));
    return MAX(pause, pause_for_crowding(line));
}

void monitor_look_soon(Monitor *monitor, TopicSet topics)
{
    for (int topic = 0; topic < N_TOPICS; topic++) {
        Line *line = &monitor->lines[topic];
        if (!(topics & TOPIC_BIT(topic)) || !line_is_active(line))
            continue;

        line->urgent = true;
        if (line->state == LINE_IDLE)
            timer_start_within(&line->timer, 0);
    }
}

/* One change makes another likely, so the pauses start again from their shortest. */
static void note_change(Monitor *monitor)
{
    monitor->changed_at = loop_now(loop_of(monitor));

    for (int topic = 0; topic < N_TOPICS; topic++) {
        Line *line = &monitor->lines[topic];
        if (timer_is_running(&line->timer))
            timer_start_within(&line->timer, pause_after_look(line));
    }
}

/* Asking */

static void on_answer(GObject *source, GAsyncResult *task, void *data);

static void ask(Line *line)
{
    Monitor *monitor = line->monitor;

    line->state = LINE_ASKING;
    line->urgent = false;
    line->asked = monitor->next_look_number++;
    monitor->host->backend->look(monitor->vm, line->topic, g_task_new(NULL, NULL, on_answer, line));
}

/* The topic that was asked longest ago goes next. */
static Line *next_queued_line(Monitor *monitor)
{
    Line *next = NULL;

    for (int topic = 0; topic < N_TOPICS; topic++) {
        Line *line = &monitor->lines[topic];
        if (line->state == LINE_QUEUED && !line_is_active(line))
            line->state = LINE_IDLE;
        if (line->state == LINE_QUEUED && (!next || line->asked < next->asked))
            next = line;
    }
    return next;
}

static Pacer *pacer_of(const Monitor *monitor)
{
    Hypervisor *host = monitor->host;
    const Backend *backend = host->backend;
    const char *group = backend->pacing_group ? backend->pacing_group(monitor->vm) : "";

    Pacer *pacer = g_hash_table_lookup(host->pacers, group);
    if (!pacer) {
        pacer = pacer_new(loop_of(monitor), backend->max_agent_calls);
        g_hash_table_insert(host->pacers, g_strdup(group), pacer);
    }
    return pacer;
}

static void on_turn(void *data)
{
    Monitor *monitor = data;
    Line *line = next_queued_line(monitor);
    if (!line) {
        pacer_release(&monitor->turn, false);
        return;
    }

    timer_start(&monitor->patience,
                SECONDS(line->topic == TOPIC_AGENT ? AGENT_PATIENCE_S : LONG_PATIENCE_S));
    ask(line);
}

/* Looking at a thousand machines each second would take the server's time from their agents. */
static bool machine_look_can_wait(const Line *line)
{
    const int64_t age = loop_now(loop_of(line->monitor)) - line->answered_at;
    return !line->urgent && turn_is_waiting(&line->monitor->turn) &&
           age < SECONDS(QUEUED_MACHINE_PAUSE_S);
}

static void on_line_due(void *data)
{
    Line *line = data;
    Monitor *monitor = line->monitor;

    if (!line_is_active(line))
        return;

    if (uses_agent(line->topic)) {
        line->state = LINE_QUEUED;
        if (!monitor->turn.pacer)
            pacer_request(pacer_of(monitor), &monitor->turn, monitor->agent_was_silent);
    } else if (line->topic == TOPIC_MACHINE && machine_look_can_wait(line)) {
        timer_start(&line->timer, pause_after_look(line));
    } else {
        ask(line);
    }
}

static void on_patience_lost(void *data)
{
    Monitor *monitor = data;

    monitor->overdue = g_error_new(REASON_ERROR, REASON_AGENT_SILENT,
                                   "The guest agent does not answer. Check that it is installed "
                                   "and started in the guest, and restart it if it hangs.");
    monitor_update_proofs(monitor);
    monitor_tell_subscribers(monitor, TOPIC_MACHINE, false);
    monitor_tell_subscribers(monitor, TOPIC_AGENT, monitor->lines[TOPIC_AGENT].look.seen != NULL);
}

/* Answers */

static void end_agent_call(Monitor *monitor, const GError *error)
{
    timer_stop(&monitor->patience);
    g_clear_error(&monitor->overdue);
    monitor->agent_was_silent = error_reason(error) == REASON_AGENT_SILENT;
    pacer_release(&monitor->turn, !monitor->agent_was_silent);

    /* Through their timers, since the back end must not be called from inside its own answer. */
    for (int topic = 0; topic < N_TOPICS; topic++) {
        Line *line = &monitor->lines[topic];
        if (line->state == LINE_QUEUED) {
            line->state = LINE_IDLE;
            timer_start(&line->timer, 0);
        }
    }
}

static void forget_boot(Monitor *monitor)
{
    for (int topic = TOPIC_MACHINE + 1; topic < N_TOPICS; topic++)
        line_clear(&monitor->lines[topic]);
    prover_forget(monitor->prover);
    monitor->prover_mode = PROVE_NOTHING;
    monitor->first_look_of_boot = monitor->next_look_number;
    monitor->boot_count++;
}

static bool looks_equal(const Look *a, const Look *b)
{
    if (!a->seen != !b->seen || !a->error != !b->error)
        return false;
    if (a->error && (a->error->domain != b->error->domain || a->error->code != b->error->code ||
                     strcmp(a->error->message, b->error->message) != 0))
        return false;
    return a->seen == b->seen || observation_equal(a->seen, b->seen);
}

/* Takes over the look, and returns whether it differs from the last. */
static bool record(Line *line, Look look)
{
    if (line->topic == TOPIC_MACHINE && line->look.seen && look.error &&
        !error_is(look.error, REASON_NO_SUCH_VM))
        look.seen = observation_ref(line->look.seen);

    const bool changed = !looks_equal(&(Look){ line->reported, line->look.error }, &look);
    if (changed) {
        line_clear(line);
        line->reported = look.seen ? observation_ref(look.seen) : NULL;
        line->look = look;
    } else {
        look_clear(&look);
    }
    line->answered = line->asked;
    line->answered_at = loop_now(loop_of(line->monitor));
    return changed;
}

static void follow_up_change(Line *line)
{
    Monitor *monitor = line->monitor;
    const Observation *seen = line->look.seen;
    const Reason reason = error_reason(line->look.error);

    note_change(monitor);
    if (line->topic != TOPIC_MACHINE) {
        if (reason == REASON_NOT_RUNNING || reason == REASON_NO_SUCH_VM)
            monitor_look_soon(monitor, TOPIC_BIT(TOPIC_MACHINE));
        else if (seen && !uses_agent(line->topic) && monitor->lines[TOPIC_AGENT].look.seen)
            monitor_look_soon(monitor,
                              TOPIC_BIT(TOPIC_AGENT)); /* it decides, and may have news too */
    } else if (!seen || seen->state == VM_STATE_OFF) {
        forget_boot(monitor);
    } else {
        monitor_look_soon(monitor, ALL_TOPICS & ~TOPIC_BIT(TOPIC_MACHINE));
    }
}

static void on_answer(GObject *source, GAsyncResult *task, void *data)
{
    Line *line = data;
    Monitor *monitor = line->monitor;
    Look look = { 0 };

    look.seen = g_task_propagate_pointer(G_TASK(task), &look.error);
    line->state = LINE_IDLE;
    if (!monitor->vm) {
        look_clear(&look);
        return;
    }
    if (uses_agent(line->topic))
        end_agent_call(monitor, look.error);

    bool changed = false;
    if (line->topic == TOPIC_MACHINE || line->asked >= monitor->first_look_of_boot) {
        changed = record(line, look);
    } else {
        look_clear(&look);
        line->urgent = true;
    }

    if (changed)
        follow_up_change(line);
    monitor_update_proofs(monitor);
    if (line_is_active(line))
        timer_start(&line->timer, line->urgent ? 0 : pause_after_look(line));
    if (!monitor->subscribers)
        timer_start(&monitor->retirement, 0);
    monitor_tell_subscribers(monitor, line->topic, changed);
}

/* Events from the back end */

static void on_vm_changed(void *data, TopicSet topics)
{
    Monitor *monitor = data;
    note_change(monitor);
    monitor_look_soon(monitor, topics);
}

static void on_guest_answered(void *data, const Answer *answer)
{
    const Monitor *monitor = data;
    prover_hear(monitor->prover, answer);
}

static void on_vm_rebooted(void *data)
{
    Monitor *monitor = data;
    forget_boot(monitor);
    on_vm_changed(monitor, ALL_TOPICS);
    monitor_update_proofs(monitor);
    monitor_tell_subscribers(monitor, TOPIC_MACHINE, false);
}

/* Life cycle */

/* A monitor outlives its subscribers while a look is under way, so that the next wait finds that
 * call, and does not add another to a guest that hangs. */
static void retire_if_idle(void *data)
{
    Monitor *monitor = data;

    for (int topic = 0; topic < N_TOPICS; topic++) {
        if (monitor->lines[topic].state == LINE_ASKING)
            return;
    }
    monitor_close(monitor);
    g_hash_table_remove(monitor->host->monitors, monitor->id);
}

static Monitor *monitor_new(Hypervisor *host, const FoundVm *vm)
{
    Monitor *monitor = g_new0(Monitor, 1);
    Loop *loop = host->engine->loop;

    monitor->host = host;
    monitor->id = g_strdup(vm->id);
    monitor->listener =
        (VmListener){ on_vm_changed, on_vm_rebooted, on_guest_answered, .data = monitor };
    monitor->next_look_number = 1;
    monitor->turn = (Turn){ .begin = on_turn, .data = monitor };
    timer_init(&monitor->retirement, loop, retire_if_idle, monitor);
    timer_init(&monitor->patience, loop, on_patience_lost, monitor);
    for (int topic = 0; topic < N_TOPICS; topic++) {
        Line *line = &monitor->lines[topic];
        line->monitor = monitor;
        line->topic = topic;
        timer_init(&line->timer, loop, on_line_due, line);
    }

    g_hash_table_insert(host->monitors, monitor->id, monitor);
    host->engine->n_monitors++;
    monitor->vm = host->backend->attach(host->connection, vm, &monitor->listener);
    monitor_start_proving(monitor);
    return monitor;
}

void monitor_close(Monitor *monitor)
{
    monitor->host->backend->detach(g_steal_pointer(&monitor->vm));
    monitor_stop_proving(monitor);

    pacer_release(&monitor->turn, false);
    timer_stop(&monitor->retirement);
    timer_stop(&monitor->patience);
    for (int topic = 0; topic < N_TOPICS; topic++)
        timer_stop(&monitor->lines[topic].timer);
}

void monitor_free(void *data)
{
    Monitor *monitor = data;

    monitor->host->engine->n_monitors--;
    for (int topic = 0; topic < N_TOPICS; topic++)
        line_clear(&monitor->lines[topic]);
    g_clear_error(&monitor->overdue);
    g_free(monitor->id);
    g_free(monitor);
}

static void update_wanted(Monitor *monitor)
{
    monitor->wanted = 0;
    monitor->listener.keeps_looking = false;
    monitor->listener.wants_alias_names = false;
    for (const GSList *link = monitor->subscribers; link; link = link->next) {
        const Subscriber *subscriber = link->data;
        monitor->wanted |= subscriber->topics;
        monitor->listener.keeps_looking |= subscriber->keeps_looking;
        monitor->listener.wants_alias_names |= subscriber->wants_alias_names;
    }
    monitor->wanted &= backend_topics(monitor->host->backend);
}

LookNumber monitor_add_subscriber(Monitor *monitor, Subscriber *subscriber)
{
    timer_stop(&monitor->retirement);
    monitor->subscribers = g_slist_prepend(monitor->subscribers, subscriber);
    update_wanted(monitor);
    on_vm_changed(monitor, subscriber->topics);
    return monitor->next_look_number;
}

Monitor *monitor_subscribe(Hypervisor *host, const FoundVm *vm, Subscriber *subscriber)
{
    Monitor *monitor = g_hash_table_lookup(host->monitors, vm->id);
    if (!monitor)
        monitor = monitor_new(host, vm);

    monitor_add_subscriber(monitor, subscriber);
    return monitor;
}

void monitor_unsubscribe(Monitor *monitor, Subscriber *subscriber)
{
    monitor->subscribers = g_slist_remove(monitor->subscribers, subscriber);
    update_wanted(monitor);
    monitor_update_proofs(monitor);
    if (!monitor->subscribers)
        timer_start(&monitor->retirement, 0);
}

LookNumber monitor_refresh(Monitor *monitor, TopicSet topics)
{
    monitor_look_soon(monitor, topics);
    monitor_begin_round(monitor);
    monitor_update_proofs(monitor);
    return monitor->next_look_number;
}

Look monitor_look(const Monitor *monitor, Topic topic, LookNumber earliest)
{
    const Line *line = &monitor->lines[topic];

    if (monitor->overdue && uses_agent(topic))
        return (Look){ .error = monitor->overdue };
    return line->answered >= earliest ? line->look : (Look){ 0 };
}

bool monitor_is_proving(const Monitor *monitor)
{
    return prover_is_busy(monitor->prover);
}

bool monitor_awaits_answers(const Monitor *monitor)
{
    return prover_awaits_answers(monitor->prover);
}

bool monitor_awaits_turn(const Monitor *monitor)
{
    return turn_is_waiting(&monitor->turn);
}

bool monitor_agent_is_overdue(const Monitor *monitor)
{
    return monitor->overdue != NULL;
}

int monitor_relay(const Monitor *monitor, const Address *address, uint16_t port,
                  bool wants_greeting)
{
    const Backend *backend = monitor->host->backend;
    return backend->relay ? backend->relay(monitor->vm, address, port, wants_greeting) : -1;
}

char **monitor_tunnel_command(const Monitor *monitor, const Address *address, uint16_t port)
{
    const Backend *backend = monitor->host->backend;
    return backend->tunnel_command ? backend->tunnel_command(monitor->vm, address, port) : NULL;
}

unsigned monitor_boot_count(const Monitor *monitor)
{
    return monitor->boot_count;
}
