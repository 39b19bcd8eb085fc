/* Keeping a waiter's verdict up to date with the observer's looks. */
#include "engine/waiter-private.h"

/* Collects the latest look at each of the request's topics, leaving out those that are too old to
 * count. */
static Evidence gather_evidence(const VmWaiter *waiter, LookNumber earliest)
{
    Evidence evidence = {
        .offered = backend_topics(waiter->backend),
        .unnamed_interfaces = waiter->backend->unnamed_interfaces,
    };

    for (int topic = 0; topic < N_TOPICS; topic++) {
        const bool follows_cloud_init = topic != TOPIC_MACHINE && topic != TOPIC_CLOUD_INIT;
        const LookNumber look_number =
            MAX(earliest, follows_cloud_init ? waiter->first_look_after_cloud_init : 0);
        if (waiter->subscriber.topics & evidence.offered & TOPIC_BIT(topic))
            evidence.looks[topic] = observer_look(waiter->observer, topic, look_number);
    }
    return evidence;
}

static TopicSet observed_topics(const Evidence *evidence)
{
    TopicSet observed = 0;
    for (int topic = 0; topic < N_TOPICS; topic++)
        observed |= evidence->looks[topic].seen ? TOPIC_BIT(topic) : 0;
    return observed;
}

static TopicSet answered_topics(const Evidence *evidence)
{
    TopicSet failed = 0;
    for (int topic = 0; topic < N_TOPICS; topic++)
        failed |= evidence->looks[topic].error ? TOPIC_BIT(topic) : 0;
    return failed | observed_topics(evidence);
}

/* Whether a topic of a running guest has had no answer yet, and that answer could change the
 * verdict. An agent that answers overrules the other sources, though a lease may still decide
 * between two addresses that it lists. */
static bool awaits_first_looks(const VmWaiter *waiter, const Evidence *evidence)
{
    const Observation *machine = evidence->looks[TOPIC_MACHINE].seen;
    TopicSet needed = waiter->subscriber.topics & evidence->offered;

    if (!machine || machine->state != VM_STATE_RUNNING)
        return false;
    if (evidence->looks[TOPIC_AGENT].seen)
        needed &= ~ALL_SOURCES |
                  (verdict_depends_on_leases(waiter->verdict) ? TOPIC_BIT(TOPIC_LEASE) : 0);
    return needed & ~answered_topics(evidence);
}

static void forget_boot(VmWaiter *waiter)
{
    waiter->evidence_changed = true;
    g_clear_pointer(&waiter->settling, settle_timer_free);
    if (waiter->ports)
        port_search_clear(waiter->ports);
    if (waiter->keys)
        key_search_clear(waiter->keys);
}

/* Starts afresh if the observer has seen the VM stop or reboot. */
static void track_boot(VmWaiter *waiter)
{
    const unsigned boot_count = observer_boot_count(waiter->observer);
    if (boot_count == waiter->boot_count)
        return;

    /* The count also rises when the hypervisor fails before it has told anything of the VM. That is
     * no new boot. */
    const Look machine = observer_look(waiter->observer, TOPIC_MACHINE, 0);
    if (machine.seen || !machine.error)
        g_clear_pointer(&waiter->new_boot, new_boot_free);

    waiter->boot_count = boot_count;
    forget_boot(waiter);
}

/* Has the addresses read again once cloud-init has finished, since it may have changed them. */
static void track_cloud_init(VmWaiter *waiter)
{
    const bool has_ended =
        waiter->request->criteria->cloud_init &&
        observer_look(waiter->observer, TOPIC_CLOUD_INIT, waiter->first_look).seen;
    if (has_ended == (waiter->first_look_after_cloud_init != 0))
        return;

    const TopicSet addresses = ALL_SOURCES | TOPIC_BIT(TOPIC_ROUTES);
    waiter->first_look_after_cloud_init =
        has_ended ? observer_refresh(waiter->observer, addresses) : 0;
    waiter->evidence_changed = true;
}

/* Keeps *since at the time from which a condition has held, or at NEVER while it does not hold. */
static void track(const VmWaiter *waiter, int64_t *since, bool holds)
{
    if (!holds)
        *since = NEVER;
    else if (*since == NEVER)
        *since = loop_now(waiter->loop);
}

/* Starts the settling time anew whenever the addresses that would be reported change. */
static void track_matches(VmWaiter *waiter, const Verdict *previous)
{
    const Verdict *verdict = waiter->verdict;

    if (previous && !verdicts_match_alike(previous, verdict))
        g_clear_pointer(&waiter->settling, settle_timer_free);
    if (verdict->matches->len > 0 && !waiter->settling)
        waiter->settling = settle_timer_new(waiter->request, waiter->observer, &waiter->timer);
}

static Address find_open_address(const VmWaiter *waiter)
{
    const Address *choice =
        waiter->ports ? port_search_choice(waiter->ports, waiter->time_is_up) : NULL;
    return choice ? *choice : (Address){ 0 };
}

/* Has the core judge the evidence. If the request names a port, the main address becomes the best
 * one on which that port is open. */
static Verdict *make_verdict(VmWaiter *waiter, const Evidence *evidence)
{
    const Criteria *criteria = waiter->request->criteria;
    g_autoptr(Verdict) best = verdict_new(criteria, evidence);
    if (!waiter->ports)
        return g_steal_pointer(&best);

    g_autoptr(GPtrArray) alternatives = verdict_list_alternatives(best, criteria);
    port_search_set_addresses(waiter->ports, best->guest, alternatives);
    waiter->open_address = find_open_address(waiter);

    if (!waiter_has_open_port(waiter) ||
        address_equal(&waiter->open_address, &verdict_main_address(best)->address))
        return g_steal_pointer(&best);
    return verdict_new_alternative(best, criteria, evidence, &waiter->open_address);
}

static void track_ports(VmWaiter *waiter)
{
    const Address open_address = find_open_address(waiter);
    waiter->evidence_changed |= !address_equal(&open_address, &waiter->open_address);
}

static void judge(VmWaiter *waiter, const Evidence *evidence)
{
    /* A look that the observer found unchanged can still be new to us. It may be the first that we
     * may use, or it may follow a time-out of the agent. */
    const TopicSet answered = answered_topics(evidence);
    const TopicSet observed = observed_topics(evidence);
    if (waiter->verdict && !waiter->evidence_changed && answered == waiter->answered &&
        observed == waiter->observed)
        return;

    g_autoptr(Verdict) previous = waiter->verdict;
    waiter->verdict = make_verdict(waiter, evidence);
    waiter->evidence_changed = false;
    waiter->answered = answered;
    waiter->observed = observed;

    const VmState state = waiter->verdict->state;
    waiter->was_on |= state == VM_STATE_RUNNING || state == VM_STATE_PAUSED;
    track(waiter, &waiter->off_since, state == VM_STATE_OFF);
    track(waiter, &waiter->agent_since, waiter->verdict->agent_answered);
    track(waiter, &waiter->asking_since, awaits_first_looks(waiter, evidence));
    track_matches(waiter, previous);
}

static Evidence judge_latest(VmWaiter *waiter)
{
    track_boot(waiter);
    track_cloud_init(waiter);
    track_ports(waiter);

    const Evidence evidence = gather_evidence(waiter, waiter->first_look);
    judge(waiter, &evidence);
    return evidence;
}

Evidence waiter_update_verdict(VmWaiter *waiter)
{
    const Evidence evidence = judge_latest(waiter);
    if (!waiter->new_boot || !new_boot_has_come(waiter->new_boot, &evidence, waiter->verdict,
                                                waiter->asking_since != NEVER))
        return evidence;

    /* Some of what has been seen so far may be from the old boot. */
    vm_reporter_trace(waiter->reporter, "the old boot is over");
    g_clear_pointer(&waiter->new_boot, new_boot_free);
    waiter->first_look = observer_refresh(waiter->observer, waiter->subscriber.topics);
    forget_boot(waiter);
    return judge_latest(waiter);
}
