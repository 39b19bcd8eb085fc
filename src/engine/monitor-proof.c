/* When a monitor has its guest asked for addresses, and how the answers reach its looks. */
#include "engine/monitor-private.h"

/* The guest is asked for its candidates once its agent has been silent for this long. */
enum {
    AGENT_HEAD_START_MS = 1000
};

static ProverMode choose_prover_mode(const Monitor *monitor)
{
    const Look *agent = &monitor->lines[TOPIC_AGENT].look;
    bool goes_without_agent = false;
    bool wants_ipv6 = false;

    for (const GSList *link = monitor->subscribers; link; link = link->next) {
        const Subscriber *subscriber = link->data;
        goes_without_agent |=
            subscriber->topics & ALL_SOURCES && !(subscriber->topics & TOPIC_BIT(TOPIC_AGENT));
        wants_ipv6 |= subscriber->wants_ipv6;
    }

    if (!monitor_vm_is_running(monitor) || !monitor->subscribers)
        return PROVE_NOTHING;
    if (goes_without_agent || agent->error || monitor->overdue ||
        (!agent->seen && monitor->agent_is_slow))
        return monitor->host->backend->ask ? PROVE_CANDIDATES : PROVE_NOTHING;
    if (agent->seen && wants_ipv6 && !monitor->host->backend->marks_tentative)
        return PROVE_AGENTS_IPV6;
    return PROVE_NOTHING;
}

static void look_for_round(Monitor *monitor, TopicSet topics)
{
    for (int topic = TOPIC_AGENT + 1; topic <= LAST_SOURCE; topic++) {
        if (topics & TOPIC_BIT(topic))
            monitor->lines[topic].round_look = monitor->next_look_number;
    }
    monitor_look_soon(monitor, topics);
    prover_begin_round(monitor->prover, monitor->listener.keeps_looking);
}

void monitor_begin_round(Monitor *monitor)
{
    const bool has_candidates = monitor->prover_mode == PROVE_CANDIDATES;
    look_for_round(monitor, has_candidates ? ALL_SOURCES & ~TOPIC_BIT(TOPIC_AGENT) : 0);
}

static bool round_has_its_looks(const Monitor *monitor)
{
    for (int topic = TOPIC_AGENT + 1; topic <= LAST_SOURCE; topic++) {
        const Line *line = &monitor->lines[topic];
        const bool has_look = line->reported || line->look.error;
        if (line_is_active(line) && (!has_look || line->answered < line->round_look))
            return monitor->prover_mode != PROVE_CANDIDATES;
    }
    return true;
}

static void judge_sources(void *data)
{
    Monitor *monitor = data;

    for (int topic = FIRST_SOURCE; topic <= LAST_SOURCE; topic++) {
        Line *line = &monitor->lines[topic];
        if (!line->reported)
            continue;

        g_autoptr(Observation) before = line->look.seen;
        line->look.seen = prover_judge(monitor->prover, topic, line->reported,
                                       monitor->lines[TOPIC_MACHINE].look.seen);
        if (before != line->look.seen && !observation_equal(before, line->look.seen))
            monitor_tell_subscribers(monitor, topic, true);
    }
}

static void on_proofs_changed(void *data)
{
    judge_sources(data);
    monitor_tell_subscribers(data, TOPIC_MACHINE, false);
}

static void time_head_start(Monitor *monitor)
{
    const Look *agent = &monitor->lines[TOPIC_AGENT].look;

    if (!monitor->host->backend->ask || !monitor_vm_is_running(monitor) || agent->seen ||
        agent->error) {
        timer_stop(&monitor->agent_head_start);
        monitor->agent_is_slow = false;
    } else if (!monitor->agent_is_slow) {
        timer_start_within(&monitor->agent_head_start, MILLISECONDS(AGENT_HEAD_START_MS));
    }
}

void monitor_update_proofs(Monitor *monitor)
{
    Observation *reported[N_TOPICS];

    time_head_start(monitor);
    for (int topic = 0; topic < N_TOPICS; topic++)
        reported[topic] =
            line_is_active(&monitor->lines[topic]) ? monitor->lines[topic].reported : NULL;

    const ProverMode mode = choose_prover_mode(monitor);
    if (mode != monitor->prover_mode) {
        monitor->prover_mode = mode;
        monitor->listener.needs_candidates = mode == PROVE_CANDIDATES;

        /* A back end may have left out the neighbours while no candidates were needed. */
        look_for_round(monitor, mode == PROVE_CANDIDATES ? TOPIC_BIT(TOPIC_NEIGHBOUR) : 0);
    }
    prover_follow(monitor->prover, mode, reported, round_has_its_looks(monitor));
    judge_sources(monitor);
}

static void on_head_start_over(void *data)
{
    Monitor *monitor = data;

    monitor->agent_is_slow = true;
    monitor_update_proofs(monitor);
}

void monitor_start_proving(Monitor *monitor)
{
    timer_init(&monitor->agent_head_start, monitor->host->engine->loop, on_head_start_over,
               monitor);
    monitor->prover = prover_new(monitor->host, monitor->vm, on_proofs_changed, monitor);
}

void monitor_stop_proving(Monitor *monitor)
{
    timer_stop(&monitor->agent_head_start);
    g_clear_pointer(&monitor->prover, prover_free);
}
