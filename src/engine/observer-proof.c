/* When an observer has its prover ask the guest for addresses, and how the answers reach its
 * looks. */
#include "engine/observer-private.h"

/* An agent's answer makes questions unnecessary. So the guest is asked for its candidates only if
 * the agent has failed, or has not answered within this time. */
enum {
    AGENT_HEAD_START_MS = 1000
};

static ProverMode choose_prover_mode(const VmObserver *observer)
{
    const Look *agent = &observer->pollers[TOPIC_AGENT].look;
    bool goes_without_agent = false;
    bool wants_ipv6 = false;

    for (const GSList *link = observer->subscribers; link; link = link->next) {
        const Subscriber *subscriber = link->data;
        goes_without_agent |=
            subscriber->topics & ALL_SOURCES && !(subscriber->topics & TOPIC_BIT(TOPIC_AGENT));
        wants_ipv6 |= subscriber->wants_ipv6;
    }

    if (!observer_vm_is_running(observer) || !observer->subscribers)
        return PROVE_NOTHING;
    if (goes_without_agent || agent->error || observer->overdue_error ||
        (!agent->seen && observer->agent_is_slow))
        return observer->hypervisor->backend->ask ? PROVE_CANDIDATES : PROVE_NOTHING;
    if (agent->seen && wants_ipv6 && !observer->hypervisor->backend->marks_tentative)
        return PROVE_AGENTS_IPV6;
    return PROVE_NOTHING;
}

/* Begins a round of the prover, which is not complete until these topics have been looked at
 * again. */
static void look_for_round(VmObserver *observer, TopicSet topics)
{
    for (int topic = TOPIC_AGENT + 1; topic <= LAST_SOURCE; topic++) {
        if (topics & TOPIC_BIT(topic))
            observer->pollers[topic].round_look = observer->next_look_number;
    }
    observer_look_soon(observer, topics);
    prover_begin_round(observer->prover, observer->listener.keeps_looking);
}

void observer_begin_round(VmObserver *observer)
{
    const bool has_candidates = observer->prover_mode == PROVE_CANDIDATES;
    look_for_round(observer, has_candidates ? ALL_SOURCES & ~TOPIC_BIT(TOPIC_AGENT) : 0);
}

static bool round_has_its_looks(const VmObserver *observer)
{
    for (int topic = TOPIC_AGENT + 1; topic <= LAST_SOURCE; topic++) {
        const TopicPoller *poller = &observer->pollers[topic];
        const bool has_look = poller->reported || poller->look.error;
        if (poller_is_active(poller) && (!has_look || poller->last_answered < poller->round_look))
            return observer->prover_mode != PROVE_CANDIDATES;
    }
    return true;
}

/* Applies the prover's validities to the look at each source, and notifies the subscribers of those
 * that change. */
static void judge_sources(void *data)
{
    VmObserver *observer = data;

    for (int topic = FIRST_SOURCE; topic <= LAST_SOURCE; topic++) {
        TopicPoller *poller = &observer->pollers[topic];
        if (!poller->reported)
            continue;

        g_autoptr(Observation) before = poller->look.seen;
        poller->look.seen = prover_judge(observer->prover, topic, poller->reported,
                                         observer->pollers[TOPIC_MACHINE].look.seen);
        if (before != poller->look.seen && !observation_equal(before, poller->look.seen))
            observer_notify(observer, topic, true);
    }
}

static void on_proofs_changed(void *data)
{
    judge_sources(data);
    observer_notify(data, TOPIC_MACHINE, false);
}

static void time_head_start(VmObserver *observer)
{
    const Look *agent = &observer->pollers[TOPIC_AGENT].look;

    if (!observer->hypervisor->backend->ask || !observer_vm_is_running(observer) || agent->seen ||
        agent->error) {
        timer_stop(&observer->agent_head_start);
        observer->agent_is_slow = false;
    } else if (!observer->agent_is_slow) {
        timer_start_within(&observer->agent_head_start, MILLISECONDS(AGENT_HEAD_START_MS));
    }
}

void observer_update_proofs(VmObserver *observer)
{
    Observation *reported[N_TOPICS];

    time_head_start(observer);
    for (int topic = 0; topic < N_TOPICS; topic++)
        reported[topic] =
            poller_is_active(&observer->pollers[topic]) ? observer->pollers[topic].reported : NULL;

    const ProverMode mode = choose_prover_mode(observer);
    if (mode != observer->prover_mode) {
        observer->prover_mode = mode;
        observer->listener.needs_candidates = mode == PROVE_CANDIDATES;

        /* A back end may have left out the neighbours while no candidates were needed. */
        look_for_round(observer, mode == PROVE_CANDIDATES ? TOPIC_BIT(TOPIC_NEIGHBOUR) : 0);
    }
    prover_update(observer->prover, mode, reported, round_has_its_looks(observer));
    judge_sources(observer);
}

static void on_head_start_over(void *data)
{
    VmObserver *observer = data;

    observer->agent_is_slow = true;
    observer_update_proofs(observer);
}

void observer_start_proving(VmObserver *observer)
{
    timer_init(&observer->agent_head_start, observer->loop, on_head_start_over, observer);
    observer->prover = prover_new(observer->hypervisor, observer->vm, on_proofs_changed, observer);
}

void observer_stop_proving(VmObserver *observer)
{
    timer_stop(&observer->agent_head_start);
    g_clear_pointer(&observer->prover, prover_free);
}
