/* A monitor keeps looking at one VM for all who subscribe. */
#include "engine/observer-private.h"

#include <string.h>

enum {
    /* The pause between looks is this fraction of the time since the VM last changed, so a change
     * is seen late by about half a percent of the time that it was waited for. */
    QUIET_DIVISOR = 100,
    /* Each monitor adds this to the shortest pause, which caps the looks a second at 10,000. */
    PAUSE_PER_VM_US = 100,
    /* Cheap looks may go up to 50,000 a second, as far as that keeps their pause this short. */
    CHEAP_PAUSE_PER_VM_US = 20,
    CHEAP_CROWDED_PAUSE_MS = 200,
    RECONNECT_PAUSE_MS = 250,
    /* Routes and cloud-init take several agent commands. */
    LONG_AGENT_TIMEOUT_S = 8,
    /* While a VM stands in line for its agent call, its machine is looked at this rarely. */
    QUEUED_MACHINE_PAUSE_S = 30,
};

static Loop *loop_of(const VmObserver *observer)
{
    return observer->hypervisor->engine->loop;
}

static bool uses_agent(Topic topic)
{
    return AGENT_TOPICS & TOPIC_BIT(topic);
}

bool observer_vm_is_running(const VmObserver *observer)
{
    const Observation *machine = observer->pollers[TOPIC_MACHINE].look.seen;
    return machine && machine->state == VM_STATE_RUNNING;
}

bool observer_polls(const TopicPoller *poller)
{
    const VmObserver *observer = poller->observer;
    return observer->wanted & TOPIC_BIT(poller->topic) &&
           (poller->topic == TOPIC_MACHINE || observer_vm_is_running(observer));
}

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

void observer_notify(const VmObserver *observer, Topic topic, bool changed)
{
    for (const GSList *link = observer->subscribers; link; link = link->next) {
        const Subscriber *subscriber = link->data;
        if (subscriber->topics & TOPIC_BIT(topic))
            subscriber->looked(subscriber->data, topic, changed);
    }
}

/* When to look */

static int64_t pause_for_crowding(const TopicPoller *poller)
{
    const Hypervisor *hypervisor = poller->observer->hypervisor;
    const int64_t n_observers = (int64_t)hypervisor->engine->n_observers;
    const int64_t pause = n_observers * PAUSE_PER_VM_US;

    if (poller->topic != TOPIC_AGENT || !hypervisor->backend->agent_looks_are_cheap)
        return pause;
    return CLAMP(MILLISECONDS(CHEAP_CROWDED_PAUSE_MS), n_observers * CHEAP_PAUSE_PER_VM_US, pause);
}

static int64_t pause_after_look(const TopicPoller *poller)
{
    const VmObserver *observer = poller->observer;
    const PollInterval *poll_interval =
        &observer->hypervisor->backend->poll_interval[poller->topic];
    const int fast_poll_ms =
        poller->topic == TOPIC_AGENT ? observer->hypervisor->backend->agent_fast_poll_ms : 0;
    const int64_t quiet =
        loop_now(loop_of(observer)) - observer->changed_at - MILLISECONDS(fast_poll_ms);

    int64_t pause = CLAMP(quiet / QUIET_DIVISOR, MILLISECONDS(poll_interval->shortest),
                          MILLISECONDS(poll_interval->longest));
    if (error_reason(poller->look.error) == REASON_UNREACHABLE)
        pause = MAX(pause, MILLISECONDS(RECONNECT_PAUSE_MS));
    return MAX(pause, pause_for_crowding(poller));
}

void observer_look_soon(VmObserver *observer, TopicSet topics)
{
    for (int topic = 0; topic < N_TOPICS; topic++) {
        TopicPoller *poller = &observer->pollers[topic];
        if (!(topics & TOPIC_BIT(topic)) || !observer_polls(poller))
            continue;

        poller->urgent = true;
        if (poller->state == POLLER_IDLE)
            timer_start_within(&poller->timer, 0);
    }
}

/* One change makes another likely, so the pauses start again from their shortest. */
static void note_change(VmObserver *observer)
{
    observer->changed_at = loop_now(loop_of(observer));

    for (int topic = 0; topic < N_TOPICS; topic++) {
        TopicPoller *poller = &observer->pollers[topic];
        if (timer_is_running(&poller->timer))
            timer_start_within(&poller->timer, pause_after_look(poller));
    }
}

/* Asking */

static void on_look_done(GObject *source, GAsyncResult *task, void *data);

static void start_look(TopicPoller *poller)
{
    VmObserver *observer = poller->observer;

    poller->state = POLLER_LOOKING;
    poller->urgent = false;
    poller->last_started = observer->next_look_number++;
    observer->hypervisor->backend->look(observer->vm, poller->topic,
                                        g_task_new(NULL, NULL, on_look_done, poller));
}

/* The topic that was asked longest ago goes next. */
static TopicPoller *next_queued_poller(VmObserver *observer)
{
    TopicPoller *next = NULL;

    for (int topic = 0; topic < N_TOPICS; topic++) {
        TopicPoller *poller = &observer->pollers[topic];
        if (poller->state == POLLER_QUEUED && !observer_polls(poller))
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
        pacer = pacer_new(loop_of(observer), backend->max_agent_calls);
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

/* Looking at a thousand machines each second would take the server's time from their agents. */
static bool machine_look_can_wait(const TopicPoller *poller)
{
    const int64_t age = loop_now(loop_of(poller->observer)) - poller->answered_at;
    return !poller->urgent && pacer_call_is_queued(&poller->observer->agent_call) &&
           age < SECONDS(QUEUED_MACHINE_PAUSE_S);
}

static void on_poll_due(void *data)
{
    TopicPoller *poller = data;
    VmObserver *observer = poller->observer;

    if (!observer_polls(poller))
        return;

    if (uses_agent(poller->topic)) {
        poller->state = POLLER_QUEUED;
        if (!observer->agent_call.pacer)
            pacer_request(pacer_of(observer), &observer->agent_call, observer->agent_was_silent);
    } else if (poller->topic == TOPIC_MACHINE && machine_look_can_wait(poller)) {
        timer_start(&poller->timer, pause_after_look(poller));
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

/* Answers */

static void end_agent_call(VmObserver *observer, const GError *error)
{
    timer_stop(&observer->agent_timeout);
    g_clear_error(&observer->overdue_error);
    observer->agent_was_silent = error_reason(error) == REASON_AGENT_SILENT;
    pacer_release(&observer->agent_call, !observer->agent_was_silent);

    /* Through their timers, since the back end must not be called from inside its own answer. */
    for (int topic = 0; topic < N_TOPICS; topic++) {
        TopicPoller *poller = &observer->pollers[topic];
        if (poller->state == POLLER_QUEUED) {
            poller->state = POLLER_IDLE;
            timer_start(&poller->timer, 0);
        }
    }
}

static void forget_boot(VmObserver *observer)
{
    for (int topic = TOPIC_MACHINE + 1; topic < N_TOPICS; topic++)
        forget_look(&observer->pollers[topic]);
    prover_forget(observer->prover);
    observer->prover_mode = PROVE_NOTHING;
    observer->first_look_of_boot = observer->next_look_number;
    observer->boot_count++;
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
static bool record(TopicPoller *poller, Look look)
{
    if (poller->topic == TOPIC_MACHINE && poller->look.seen && look.error &&
        !error_is(look.error, REASON_NO_SUCH_VM))
        look.seen = observation_ref(poller->look.seen);

    const bool changed = !looks_equal(&(Look){ poller->reported, poller->look.error }, &look);
    if (changed) {
        forget_look(poller);
        poller->reported = look.seen ? observation_ref(look.seen) : NULL;
        poller->look = look;
    } else {
        look_clear(&look);
    }
    poller->last_answered = poller->last_started;
    poller->answered_at = loop_now(loop_of(poller->observer));
    return changed;
}

static void follow_up_change(TopicPoller *poller)
{
    VmObserver *observer = poller->observer;
    const Observation *seen = poller->look.seen;
    const Reason reason = error_reason(poller->look.error);

    note_change(observer);
    if (poller->topic != TOPIC_MACHINE) {
        if (reason == REASON_NOT_RUNNING || reason == REASON_NO_SUCH_VM)
            observer_look_soon(observer, TOPIC_BIT(TOPIC_MACHINE));
        else if (seen && !uses_agent(poller->topic) && observer->pollers[TOPIC_AGENT].look.seen)
            observer_look_soon(observer,
                               TOPIC_BIT(TOPIC_AGENT)); /* it decides, and may have news too */
    } else if (!seen || seen->state == VM_STATE_OFF) {
        forget_boot(observer);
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
    if (uses_agent(poller->topic))
        end_agent_call(observer, look.error);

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
    if (observer_polls(poller))
        timer_start(&poller->timer, poller->urgent ? 0 : pause_after_look(poller));
    if (!observer->subscribers)
        timer_start(&observer->idle_timer, 0);
    observer_notify(observer, poller->topic, changed);
}

/* Events from the back end */

static void on_vm_changed(void *data, TopicSet topics)
{
    VmObserver *observer = data;
    note_change(observer);
    observer_look_soon(observer, topics);
}

static void on_guest_answered(void *data, const Answer *answer)
{
    const VmObserver *observer = data;
    prover_note_answer(observer->prover, answer);
}

static void on_vm_rebooted(void *data)
{
    VmObserver *observer = data;
    forget_boot(observer);
    on_vm_changed(observer, ALL_TOPICS);
    observer_update_proofs(observer);
    observer_notify(observer, TOPIC_MACHINE, false);
}

/* Life cycle */

/* A monitor outlives its subscribers while a look is under way, so that the next wait finds that
 * call, and does not add another to a guest that hangs. */
static void free_if_idle(void *data)
{
    VmObserver *observer = data;

    for (int topic = 0; topic < N_TOPICS; topic++) {
        if (observer->pollers[topic].state == POLLER_LOOKING)
            return;
    }
    observer_close(observer);
    g_hash_table_remove(observer->hypervisor->observers, observer->id);
}

static VmObserver *observer_new(Hypervisor *hypervisor, const FoundVm *vm)
{
    VmObserver *observer = g_new0(VmObserver, 1);
    Loop *loop = hypervisor->engine->loop;

    observer->hypervisor = hypervisor;
    observer->id = g_strdup(vm->id);
    observer->listener =
        (VmListener){ on_vm_changed, on_vm_rebooted, on_guest_answered, .data = observer };
    observer->next_look_number = 1;
    observer->agent_call = (PacedCall){ .begin = on_call_allowed, .data = observer };
    timer_init(&observer->idle_timer, loop, free_if_idle, observer);
    timer_init(&observer->agent_timeout, loop, on_agent_timeout, observer);
    for (int topic = 0; topic < N_TOPICS; topic++) {
        TopicPoller *poller = &observer->pollers[topic];
        poller->observer = observer;
        poller->topic = topic;
        timer_init(&poller->timer, loop, on_poll_due, poller);
    }

    g_hash_table_insert(hypervisor->observers, observer->id, observer);
    hypervisor->engine->n_observers++;
    observer->vm = hypervisor->backend->attach(hypervisor->connection, vm, &observer->listener);
    observer_start_proving(observer);
    return observer;
}

void observer_close(VmObserver *observer)
{
    observer->hypervisor->backend->detach(g_steal_pointer(&observer->vm));
    observer_stop_proving(observer);

    pacer_release(&observer->agent_call, false);
    timer_stop(&observer->idle_timer);
    timer_stop(&observer->agent_timeout);
    for (int topic = 0; topic < N_TOPICS; topic++)
        timer_stop(&observer->pollers[topic].timer);
}

void observer_free(void *data)
{
    VmObserver *observer = data;

    observer->hypervisor->engine->n_observers--;
    for (int topic = 0; topic < N_TOPICS; topic++)
        forget_look(&observer->pollers[topic]);
    g_clear_error(&observer->overdue_error);
    g_free(observer->id);
    g_free(observer);
}

static void update_wanted(VmObserver *observer)
{
    observer->wanted = 0;
    observer->listener.keeps_looking = false;
    observer->listener.wants_alias_names = false;
    for (const GSList *link = observer->subscribers; link; link = link->next) {
        const Subscriber *subscriber = link->data;
        observer->wanted |= subscriber->topics;
        observer->listener.keeps_looking |= subscriber->keeps_looking;
        observer->listener.wants_alias_names |= subscriber->wants_alias_names;
    }
    observer->wanted &= backend_topics(observer->hypervisor->backend);
}

LookNumber observer_add_subscriber(VmObserver *observer, Subscriber *subscriber)
{
    timer_stop(&observer->idle_timer);
    observer->subscribers = g_slist_prepend(observer->subscribers, subscriber);
    update_wanted(observer);
    on_vm_changed(observer, subscriber->topics);
    return observer->next_look_number;
}

VmObserver *observer_subscribe(Hypervisor *hypervisor, const FoundVm *vm, Subscriber *subscriber)
{
    VmObserver *observer = g_hash_table_lookup(hypervisor->observers, vm->id);
    if (!observer)
        observer = observer_new(hypervisor, vm);

    observer_add_subscriber(observer, subscriber);
    return observer;
}

void observer_unsubscribe(VmObserver *observer, Subscriber *subscriber)
{
    observer->subscribers = g_slist_remove(observer->subscribers, subscriber);
    update_wanted(observer);
    observer_update_proofs(observer);
    if (!observer->subscribers)
        timer_start(&observer->idle_timer, 0);
}

LookNumber observer_refresh(VmObserver *observer, TopicSet topics)
{
    observer_look_soon(observer, topics);
    observer_begin_round(observer);
    observer_update_proofs(observer);
    return observer->next_look_number;
}

Look observer_look(const VmObserver *observer, Topic topic, LookNumber earliest)
{
    const TopicPoller *poller = &observer->pollers[topic];

    if (observer->overdue_error && uses_agent(topic))
        return (Look){ .error = observer->overdue_error };
    return poller->last_answered >= earliest ? poller->look : (Look){ 0 };
}

bool observer_is_proving(const VmObserver *observer)
{
    return prover_is_busy(observer->prover);
}

bool observer_awaits_answers(const VmObserver *observer)
{
    return prover_awaits_answers(observer->prover);
}

bool observer_agent_call_is_queued(const VmObserver *observer)
{
    return pacer_call_is_queued(&observer->agent_call);
}

bool observer_agent_is_overdue(const VmObserver *observer)
{
    return observer->overdue_error != NULL;
}

int observer_relay(const VmObserver *observer, const Address *address, uint16_t port,
                   bool wants_greeting)
{
    const Backend *backend = observer->hypervisor->backend;
    return backend->relay ? backend->relay(observer->vm, address, port, wants_greeting) : -1;
}

char **observer_tunnel_command(const VmObserver *observer, const Address *address, uint16_t port)
{
    const Backend *backend = observer->hypervisor->backend;
    return backend->tunnel_command ? backend->tunnel_command(observer->vm, address, port) : NULL;
}

unsigned observer_boot_count(const VmObserver *observer)
{
    return observer->boot_count;
}
