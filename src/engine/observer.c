/* An observer's life cycle, its subscribers, and what they may ask of it. */
#include "engine/observer-private.h"

/* Events from the back end */

static void on_vm_changed(void *data, TopicSet topics)
{
    VmObserver *observer = data;

    /* Most frames are routine traffic. A look at the wire finds out whether these were. */
    if (!(topics & observer->wanted & TOPIC_BIT(TOPIC_WIRE)) || topics & TOPIC_BIT(TOPIC_MACHINE))
        observer_note_change(observer);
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
    observer_forget_boot(observer);
    on_vm_changed(observer, ALL_TOPICS);
    observer_update_proofs(observer);
    observer_notify(observer, TOPIC_MACHINE, false);
}

/* Life cycle */

/* An observer outlives its subscribers while a look is under way. The next wait then finds that
 * call, and does not send another to an agent that hangs. */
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

    observer->hypervisor = hypervisor;
    observer->loop = hypervisor->engine->loop;
    observer->id = g_strdup(vm->id);
    observer->listener =
        (VmListener){ on_vm_changed, on_vm_rebooted, on_guest_answered, .data = observer };
    timer_init(&observer->idle_timer, observer->loop, free_if_idle, observer);
    observer_init_looks(observer);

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
    observer_stop_looks(observer);
    timer_stop(&observer->idle_timer);
}

void observer_free(void *data)
{
    VmObserver *observer = data;

    observer->hypervisor->engine->n_observers--;
    observer_clear_looks(observer);
    g_free(observer->id);
    g_free(observer);
}

/* Subscribers */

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

    if (observer->overdue_error && topic_uses_agent(topic))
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

uint64_t observer_packets_sent(const VmObserver *observer)
{
    return observer->packets_sent;
}
