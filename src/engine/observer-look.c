/* Starting an observer's looks, and recording what they saw. */
#include "engine/observer-private.h"

#include <string.h>

enum {
    /* The time-out for the topics that take several agent commands, such as cloud-init. */
    LONG_AGENT_TIMEOUT_S = 8,

    /* While a VM's agent call is queued, its machine is looked at only this often. */
    QUEUED_MACHINE_PAUSE_S = 30,
};

static void look_clear(Look *look)
{
    g_clear_pointer(&look->seen, observation_unref);
    g_clear_error(&look->error);
}

static void forget_look(TopicPoller *poller)
{
    g_clear_pointer(&poller->reported, observation_unref);
    look_clear(&poller->look);
}

void observer_forget_boot(VmObserver *observer)
{
    for (int topic = TOPIC_MACHINE + 1; topic < N_TOPICS; topic++)
        forget_look(&observer->pollers[topic]);
    prover_forget(observer->prover);
    observer->prover_mode = PROVE_NOTHING;
    observer->first_look_of_boot = observer->next_look_number;
    observer->boot_count++;
}

/* Recording a look */

static void end_agent_call(VmObserver *observer, const GError *error)
{
    timer_stop(&observer->agent_timeout);
    g_clear_error(&observer->overdue_error);
    observer->agent_was_silent = error_reason(error) == REASON_AGENT_SILENT;
    pacer_release(&observer->agent_call, !observer->agent_was_silent);

    /* The queued looks start through their timers, since the back end must not be called from
     * inside the completion of its own task. */
    for (int topic = 0; topic < N_TOPICS; topic++) {
        TopicPoller *poller = &observer->pollers[topic];
        if (poller->state == POLLER_QUEUED) {
            poller->state = POLLER_IDLE;
            timer_start(&poller->timer, 0);
        }
    }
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

/* Any frame from a known address makes that address current for a moment. A running guest sends
 * such frames all the time, so they must not keep the polling at its fastest. */
static bool is_routine_traffic(const TopicPoller *poller, const Look *look)
{
    return poller->topic == TOPIC_WIRE && poller->reported && look->seen &&
           observation_has_same_addresses(poller->reported, look->seen);
}

/* Stores the look, which it takes over, and returns whether it differs from the last. If a look at
 * the machine fails, the last good observation is kept beside the error, so that an outage of the
 * hypervisor is not taken for a reboot. */
static bool record(TopicPoller *poller, Look look)
{
    if (poller->topic == TOPIC_MACHINE && poller->look.seen && look.error &&
        !error_is(look.error, REASON_NO_SUCH_VM))
        look.seen = observation_ref(poller->look.seen);

    if (poller->topic == TOPIC_AGENT && look.seen)
        poller->observer->packets_sent = look.seen->packets_sent;

    const bool changed = !looks_equal(&(Look){ poller->reported, poller->look.error }, &look);
    if (changed) {
        if (!is_routine_traffic(poller, &look))
            observer_note_change(poller->observer);
        forget_look(poller);
        poller->reported = look.seen ? observation_ref(look.seen) : NULL;
        poller->look = look;
    } else {
        look_clear(&look);
    }
    poller->last_answered = poller->last_started;
    poller->answered_at = loop_now(poller->observer->loop);
    return changed;
}

/* Starts the looks that a change at this topic calls for. For example, a new lease suggests that
 * the agent has a new address too, and it is the agent's answer that decides. */
static void follow_up_change(TopicPoller *poller)
{
    VmObserver *observer = poller->observer;
    const Observation *seen = poller->look.seen;
    const Reason reason = error_reason(poller->look.error);

    if (poller->topic != TOPIC_MACHINE) {
        if (reason == REASON_NOT_RUNNING || reason == REASON_NO_SUCH_VM)
            observer_look_soon(observer, TOPIC_BIT(TOPIC_MACHINE));
        else if (seen && !topic_uses_agent(poller->topic) &&
                 observer->pollers[TOPIC_AGENT].look.seen)
            observer_look_soon(observer, TOPIC_BIT(TOPIC_AGENT));
    } else if (!seen || seen->state == VM_STATE_OFF) {
        observer_forget_boot(observer);
    } else {
        observer_look_soon(observer, ALL_TOPICS & ~TOPIC_BIT(TOPIC_MACHINE));
    }
}

static void on_look_done(GObject *source, GAsyncResult *task, void *data)
{
    TopicPoller *poller = data;
    VmObserver *observer = poller->observer;
    Look look = { 0 };

    look.seen = g_task_propagate_pointer(G_TASK(task), &look.error);
    poller->state = POLLER_IDLE;
    if (!observer->vm) {
        look_clear(&look);
        return;
    }
    if (topic_uses_agent(poller->topic))
        end_agent_call(observer, look.error);

    /* A look at the guest that began in an earlier boot is discarded, and made again. */
    bool changed = false;
    if (poller->topic == TOPIC_MACHINE || poller->last_started >= observer->first_look_of_boot) {
        changed = record(poller, look);
    } else {
        look_clear(&look);
        poller->urgent = true;
    }

    if (changed)
        follow_up_change(poller);
    observer_update_proofs(observer);
    if (poller_is_active(poller))
        timer_start(&poller->timer, poller->urgent ? 0 : observer_pause_after_look(poller));
    if (!observer->subscribers)
        timer_start(&observer->idle_timer, 0);
    observer_notify(observer, poller->topic, changed);
}

/* Starting a look */

static void start_look(TopicPoller *poller)
{
    VmObserver *observer = poller->observer;

    poller->state = POLLER_LOOKING;
    poller->urgent = false;
    poller->last_started = observer->next_look_number++;
    observer->hypervisor->backend->look(observer->vm, poller->topic,
                                        g_task_new(NULL, NULL, on_look_done, poller));
}

/* Chooses which topic gets the agent call. It is the one whose last look began longest ago. */
static TopicPoller *next_queued_poller(VmObserver *observer)
{
    TopicPoller *next = NULL;

    for (int topic = 0; topic < N_TOPICS; topic++) {
        TopicPoller *poller = &observer->pollers[topic];
        if (poller->state == POLLER_QUEUED && !poller_is_active(poller))
            poller->state = POLLER_IDLE;
        if (poller->state == POLLER_QUEUED && (!next || poller->last_started < next->last_started))
            next = poller;
    }
    return next;
}

static Pacer *pacer_of(const VmObserver *observer)
{
    Hypervisor *hypervisor = observer->hypervisor;
    const Backend *backend = hypervisor->backend;
    const char *group = backend->pacing_group ? backend->pacing_group(observer->vm) : "";

    Pacer *pacer = g_hash_table_lookup(hypervisor->pacers, group);
    if (!pacer) {
        pacer = pacer_new(observer->loop, backend->max_agent_calls);
        g_hash_table_insert(hypervisor->pacers, g_strdup(group), pacer);
    }
    return pacer;
}

static void on_call_allowed(void *data)
{
    VmObserver *observer = data;
    TopicPoller *poller = next_queued_poller(observer);
    if (!poller) {
        pacer_release(&observer->agent_call, false);
        return;
    }

    timer_start(&observer->agent_timeout,
                SECONDS(poller->topic == TOPIC_AGENT ? AGENT_TIMEOUT_S : LONG_AGENT_TIMEOUT_S));
    start_look(poller);
}

/* Whether a routine look at the machine should be put off. While agent calls are queued, looking at
 * a thousand machines each second would take the server's time away from those calls. */
static bool machine_look_can_wait(const TopicPoller *poller)
{
    const int64_t age = loop_now(poller->observer->loop) - poller->answered_at;
    return !poller->urgent && pacer_call_is_queued(&poller->observer->agent_call) &&
           age < SECONDS(QUEUED_MACHINE_PAUSE_S);
}

static void on_poll_due(void *data)
{
    TopicPoller *poller = data;
    VmObserver *observer = poller->observer;

    if (!poller_is_active(poller))
        return;

    if (topic_uses_agent(poller->topic)) {
        poller->state = POLLER_QUEUED;
        if (!observer->agent_call.pacer)
            pacer_request(pacer_of(observer), &observer->agent_call, observer->agent_was_silent);
    } else if (poller->topic == TOPIC_MACHINE && machine_look_can_wait(poller)) {
        timer_start(&poller->timer, observer_pause_after_look(poller));
    } else {
        start_look(poller);
    }
}

static void on_agent_timeout(void *data)
{
    VmObserver *observer = data;

    observer->overdue_error =
        g_error_new(REASON_ERROR, REASON_AGENT_SILENT,
                    "The guest agent does not answer. Check that it is installed "
                    "and started in the guest, and restart it if it hangs.");
    observer_update_proofs(observer);
    observer_notify(observer, TOPIC_MACHINE, false);
    observer_notify(observer, TOPIC_AGENT, observer->pollers[TOPIC_AGENT].look.seen != NULL);
}

void observer_init_looks(VmObserver *observer)
{
    observer->next_look_number = 1;
    observer->agent_call = (PacedCall){ .begin = on_call_allowed, .data = observer };
    timer_init(&observer->agent_timeout, observer->loop, on_agent_timeout, observer);

    for (int topic = 0; topic < N_TOPICS; topic++) {
        TopicPoller *poller = &observer->pollers[topic];
        poller->observer = observer;
        poller->topic = topic;
        timer_init(&poller->timer, observer->loop, on_poll_due, poller);
    }
}

void observer_stop_looks(VmObserver *observer)
{
    pacer_release(&observer->agent_call, false);
    timer_stop(&observer->agent_timeout);
    for (int topic = 0; topic < N_TOPICS; topic++)
        timer_stop(&observer->pollers[topic].timer);
}

void observer_clear_looks(VmObserver *observer)
{
    for (int topic = 0; topic < N_TOPICS; topic++)
        forget_look(&observer->pollers[topic]);
    g_clear_error(&observer->overdue_error);
}
