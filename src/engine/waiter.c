/* A follower judges one VM for one wait, and decides when a verdict is final. */
#include "engine/waiter.h"

#include "engine/key-search.h"
#include "engine/new-boot.h"
#include "engine/port-search.h"
#include "engine/settle-timer.h"
#include "engine/trace.h"
#include "util/text.h"

enum {
    /* DHCP servers differ by a second or two, and that must not decide which NIC is reported. */
    EARLIER_NIC_HOLD_S = 3,
    /* Some reboots end the VM's process and start another. */
    RESTART_GRACE_S = 10,
    /* Long enough for most agents to answer, so that a ready VM is not first called silent. */
    FIRST_CHANGE_MS = 500,
    NEVER = -1,
};

struct VmWaiter {
    const GuestipRequest *request;
    Loop *loop;
    const Backend *backend;
    VmReporter *reporter;
    WaiterEndFunc ended;
    void *data;

    VmObserver *observer;
    Subscriber subscriber;
    Timer timer;

    LookNumber first_look; /* what was seen before this wait began does not count */
    LookNumber first_look_after_cloud_init; /* nor do addresses from before cloud-init finished; 0
                                               until then */
    unsigned boot_count;
    NewBoot *new_boot; /* NULL unless a new boot is asked for, and has yet to be seen */
    int64_t started;
    int64_t asking_since; /* when the present round of first looks at the guest began */
    int64_t agent_since;
    int64_t off_since;
    bool was_on;
    bool time_is_up;

    Verdict *verdict;
    bool evidence_changed;
    TopicSet answered; /* in the evidence that the verdict is on */
    TopicSet observed;
    SettleTimer *settling; /* NULL while the verdict has no matches */

    PortSearch *ports;    /* NULL if the request names no port */
    Address open_address; /* the one that the verdict took for its open port; else all zero */
    KeySearch *keys;      /* NULL if the request wants no host keys */
};

/* What to tell the caller now, and whether that is the end. */
typedef struct {
    GuestipStatus status;
    Reason reason;
    Message *cause;
    bool final;
    bool premature; /* a look that is under way may well change it */
} Decision;

static int64_t now(const VmWaiter *waiter)
{
    return loop_now(waiter->loop);
}

/* Returns whether span has passed since then; if not, we are woken when it has. */
static bool has_passed(VmWaiter *waiter, int64_t since, int64_t span)
{
    return timer_await(&waiter->timer, since + span);
}

/* Evidence */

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

/* Whether the first answer on some topic of a running guest could still change the verdict. */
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

static void stop_settle_timer(VmWaiter *waiter)
{
    g_clear_pointer(&waiter->settling, settle_timer_free);
}

static void forget_boot(VmWaiter *waiter)
{
    waiter->evidence_changed = true;
    stop_settle_timer(waiter);
    if (waiter->ports)
        port_search_clear(waiter->ports);
    if (waiter->keys)
        key_search_clear(waiter->keys);
}

static void track_boot(VmWaiter *waiter)
{
    const unsigned boot_count = observer_boot_count(waiter->observer);
    if (boot_count == waiter->boot_count)
        return;

    /* The count also rises when a hypervisor fails before it has told anything of the VM. */
    const Look machine = observer_look(waiter->observer, TOPIC_MACHINE, 0);
    if (machine.seen || !machine.error)
        g_clear_pointer(&waiter->new_boot, new_boot_free);

    waiter->boot_count = boot_count;
    forget_boot(waiter);
}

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

/* Starts or stops a stopwatch. */
static void track(const VmWaiter *waiter, int64_t *since, bool holds)
{
    if (!holds)
        *since = NEVER;
    else if (*since == NEVER)
        *since = now(waiter);
}

static void track_matches(VmWaiter *waiter, const Verdict *previous)
{
    const Verdict *verdict = waiter->verdict;

    if (previous && !verdicts_match_alike(previous, verdict))
        stop_settle_timer(waiter);
    if (verdict->matches->len > 0 && !waiter->settling)
        waiter->settling = settle_timer_new(waiter->request, waiter->observer, &waiter->timer);
}

static Address find_open_address(const VmWaiter *waiter)
{
    const Address *choice =
        waiter->ports ? port_search_choice(waiter->ports, waiter->time_is_up) : NULL;
    return choice ? *choice : (Address){ 0 };
}

static bool has_open_port(const VmWaiter *waiter)
{
    return waiter->open_address.family != FAMILY_EITHER;
}

/* The main address is the best one on which the port is open, if there is any. */
static Verdict *make_verdict(VmWaiter *waiter, const Evidence *evidence)
{
    const Criteria *criteria = waiter->request->criteria;
    g_autoptr(Verdict) best = verdict_new(criteria, evidence);
    if (!waiter->ports)
        return g_steal_pointer(&best);

    g_autoptr(GPtrArray) alternatives = verdict_list_alternatives(best, criteria);
    port_search_set_addresses(waiter->ports, best->guest, alternatives);
    waiter->open_address = find_open_address(waiter);

    if (!has_open_port(waiter) ||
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
    /* A look that is no news to the monitor can still be to us: it may be our first, or follow an
     * agent's silence. */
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

static Evidence update(VmWaiter *waiter)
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

/* Decisions */

static bool second_best_will_do(VmWaiter *waiter)
{
    if (request_is_one_look(waiter->request))
        return verdict_suits_one_look(waiter->verdict);

    /* An open port shows that a lease is in use, whatever its age. */
    if (has_open_port(waiter) && verdict_second_best(waiter->verdict) == SECOND_BEST_UNDATED)
        return true;
    return waiter->time_is_up ||
           settle_timer_has_held(waiter->settling, SECONDS(SECOND_BEST_HOLD_S));
}

static bool awaits_earlier_nic(VmWaiter *waiter)
{
    return waiter->verdict->awaited_nic != NO_NIC && !request_is_one_look(waiter->request) &&
           !waiter->time_is_up &&
           !settle_timer_has_held(waiter->settling, SECONDS(EARLIER_NIC_HOLD_S));
}

static Message *explain_earlier_nic(const Verdict *verdict)
{
    Message *cause = message_new_printf("NIC %d comes first, and gets %d s to have an address too.",
                                        verdict->awaited_nic, EARLIER_NIC_HOLD_S);
    return message_advise(cause, ADVICE_SELECT_LATER_NIC, NULL);
}

static Message *explain_closed_port(const VmWaiter *waiter)
{
    g_autofree char *cause = port_search_explain(waiter->ports);
    return cause ? message_new(cause) : NULL;
}

/* One look has no second chance, so it waits for a slow greeting too. */
static bool port_outcome_is_pending(const VmWaiter *waiter)
{
    return port_search_is_starting(waiter->ports) ||
           (request_is_one_look(waiter->request) && port_search_awaits_greeting(waiter->ports));
}

static bool is_off_for_good(VmWaiter *waiter)
{
    if (waiter->off_since == NEVER || request_awaits_start(waiter->request))
        return false;
    return !waiter->was_on || has_passed(waiter, waiter->off_since, SECONDS(RESTART_GRACE_S));
}

static Decision decide_on_host_keys(VmWaiter *waiter)
{
    const KeyStatus status = key_search_advance(waiter->keys, waiter->verdict, waiter->time_is_up);
    const bool are_optional = waiter->request->host_keys == GUESTIP_HOST_KEYS_OPTIONAL;

    if (status == KEYS_KNOWN || (status == KEYS_UNAVAILABLE && are_optional))
        return (Decision){ GUESTIP_STATUS_READY, .final = true };

    Message *cause = message_new(key_search_explain(waiter->keys));
    if (status == KEYS_UNAVAILABLE)
        return (Decision){ GUESTIP_STATUS_FAILED, REASON_NO_HOST_KEYS, cause, .final = true };
    return (Decision){ GUESTIP_STATUS_NOT_READY, REASON_NO_HOST_KEYS, cause,
                       .premature = status == KEYS_BEING_READ };
}

static Decision decide_on_matches(VmWaiter *waiter)
{
    const Verdict *verdict = waiter->verdict;
    const GuestipStatus waiting = GUESTIP_STATUS_NOT_READY;

    /* A second best settles while it is held back: when the time is up, no look can follow. */
    const bool has_settled = settle_timer_has_settled(waiter->settling, verdict);

    if (verdict->reason != REASON_NONE && !second_best_will_do(waiter))
        return (Decision){ .status = waiting, .reason = verdict->reason };
    if (!has_settled)
        return (Decision){ waiting, REASON_UNSETTLED,
                           .cause = settle_timer_explain(waiter->settling, verdict) };
    if (waiter->ports && !has_open_port(waiter))
        return (Decision){ waiting, REASON_PORT_CLOSED, explain_closed_port(waiter),
                           .premature = port_outcome_is_pending(waiter) };
    if (awaits_earlier_nic(waiter))
        return (Decision){ waiting, REASON_UNSETTLED, .cause = explain_earlier_nic(verdict) };
    if (waiter->keys)
        return decide_on_host_keys(waiter);
    return (Decision){ GUESTIP_STATUS_READY, .final = true };
}

/* A failure of cloud-init is over with its boot, whereas the other failures outlast a reboot. */
static bool is_in_old_boot(const VmWaiter *waiter)
{
    const Verdict *verdict = waiter->verdict;

    if (!waiter->new_boot || !new_boot_saw_old_boot(waiter->new_boot))
        return false;
    if (verdict->final)
        return verdict->reason == REASON_CLOUD_INIT_FAILED;
    return verdict->state == VM_STATE_RUNNING && verdict->reason != REASON_UNREACHABLE;
}

static Decision decide_on_verdict(VmWaiter *waiter)
{
    const Verdict *verdict = waiter->verdict;

    if (is_in_old_boot(waiter))
        return (Decision){ GUESTIP_STATUS_NOT_READY, REASON_OLD_BOOT,
                           .cause = new_boot_explain(waiter->new_boot) };
    if (verdict->final || is_off_for_good(waiter))
        return (Decision){ GUESTIP_STATUS_FAILED, verdict->reason, .final = true };
    if (!waiter->settling)
        return (Decision){ .status = GUESTIP_STATUS_NOT_READY, .reason = verdict->reason };
    return decide_on_matches(waiter);
}

/* An agent that answers overrules the other sources, so they wait for its first word; but not for
 * ever, since its call can stand in line behind guests that hang. */
static bool should_await_looks(VmWaiter *waiter, const Decision *decision)
{
    if (decision->status == GUESTIP_STATUS_FAILED)
        return false;
    if (!(waiter->answered & TOPIC_BIT(TOPIC_MACHINE)))
        return true;
    if (observer_is_proving(waiter->observer))
        return true;
    if (request_is_one_look(waiter->request) && !waiter->settling &&
        observer_awaits_answers(waiter->observer))
        return true;
    if (waiter->asking_since == NEVER)
        return false;
    return !waiter->settling || !has_passed(waiter, waiter->asking_since, SECONDS(AGENT_TIMEOUT_S));
}

static Decision decide(VmWaiter *waiter)
{
    const GuestipRequest *request = waiter->request;
    Decision decision = decide_on_verdict(waiter);

    decision.premature |= should_await_looks(waiter, &decision);
    if (request_is_one_look(request))
        decision.final = true;
    else if (request->mode == GUESTIP_MODE_WATCH)
        decision.final &= reason_is_refusal(decision.reason);
    return decision;
}

static void describe_access(const VmWaiter *waiter, Access *access)
{
    const ProbeTarget *open =
        waiter->ports ? port_search_target(waiter->ports, &waiter->open_address) : NULL;

    access_clear(access);
    if (open) {
        access->address = g_strdup(address_text(&open->address).text);
        access->port = open->port;
        if (open->relay)
            access->tunnel_command =
                observer_tunnel_command(open->relay, &open->address, open->port);
    }
    if (waiter->keys && key_search_keys(waiter->keys))
        access->host_keys = g_strdupv((char **)key_search_keys(waiter->keys));
    else if (waiter->keys)
        access->host_keys_problem = text_printable(key_search_explain(waiter->keys));
}

static void announce(VmWaiter *waiter, const Decision *decision)
{
    const int64_t began = waiter->reporter->wait_reporter->began;
    const bool shows_agent_time =
        waiter->agent_since != NEVER && !request_is_one_look(waiter->request);
    const Circumstances circumstances = {
        .reason = decision->reason,
        .cause = decision->cause,
        .answered_ms = shows_agent_time ? (waiter->agent_since - began) / MILLISECONDS(1) : -1,
    };

    if (decision->status == GUESTIP_STATUS_READY)
        describe_access(waiter, &waiter->reporter->access);
    if (decision->final)
        vm_reporter_send_result(waiter->reporter, decision->status, waiter->verdict, circumstances);
    else
        vm_reporter_send_change(waiter->reporter, decision->status, waiter->verdict, circumstances);
}

/* Most looks change nothing, and an idle wait should not word its message again for each. */
static bool is_announced(const VmWaiter *waiter, const Decision *decision)
{
    const GuestipResult *latest = waiter->reporter->latest;
    return !decision->final && latest && latest->verdict == waiter->verdict &&
           latest->status == decision->status && latest->reason == decision->reason;
}

/* Progress would otherwise leave a VM out for as long as its agent's first call takes. */
static bool first_change_is_due(VmWaiter *waiter, const Decision *decision)
{
    return waiter->request->mode == GUESTIP_MODE_WAIT && !waiter->reporter->latest &&
           decision->reason == REASON_AGENT_SILENT &&
           has_passed(waiter, waiter->started, MILLISECONDS(FIRST_CHANGE_MS));
}

static void reconsider(void *data)
{
    VmWaiter *waiter = data;
    const Evidence evidence = update(waiter);

    if (error_is(evidence.looks[TOPIC_MACHINE].error, REASON_NO_SUCH_VM)) {
        waiter->ended(waiter->data, WAITER_VANISHED);
        return;
    }

    const Decision decision = decide(waiter);
    if (decision.premature ? first_change_is_due(waiter, &decision)
                           : !is_announced(waiter, &decision))
        announce(waiter, &decision);
    message_free(decision.cause);

    if (decision.final && !decision.premature) {
        const bool refused = reason_is_refusal(decision.reason);
        waiter->ended(waiter->data, refused ? WAITER_REFUSED : WAITER_FINISHED);
    }
}

static void on_looked(void *data, Topic topic, bool changed)
{
    VmWaiter *waiter = data;

    if (changed && vm_reporter_is_tracing(waiter->reporter)) {
        const Look look = observer_look(waiter->observer, topic, 0);
        g_autofree char *seen = trace_describe_look(topic, &look);
        vm_reporter_trace(waiter->reporter, "%s: %s", topic_name(topic), seen);
    }
    waiter->evidence_changed |= changed;
    timer_start_within(&waiter->timer, 0);
}

VmWaiter *waiter_new(Hypervisor *hypervisor, const FoundVm *vm, VmReporter *reporter,
                     WaiterEndFunc ended, void *data)
{
    VmWaiter *waiter = g_new0(VmWaiter, 1);
    waiter->request = reporter->wait_reporter->request;
    waiter->loop = hypervisor->engine->loop;
    waiter->backend = hypervisor->backend;
    waiter->reporter = reporter;
    waiter->ended = ended;
    waiter->data = data;
    waiter->started = now(waiter);
    waiter->asking_since = NEVER;
    waiter->agent_since = NEVER;
    waiter->off_since = NEVER;
    timer_init(&waiter->timer, waiter->loop, reconsider, waiter);

    /* A reboot that was ordered just before the wait may have the VM off for a moment. */
    waiter->was_on = waiter->request->new_boot;

    waiter->subscriber =
        (Subscriber){ criteria_topics(waiter->request->criteria),
                      on_looked,
                      waiter,
                      .keeps_looking = !request_is_one_look(waiter->request),
                      .wants_alias_names = criteria_names_alias(waiter->request->criteria),
                      .wants_ipv6 = criteria_take_ipv6(waiter->request->criteria) };
    waiter->observer = observer_subscribe(hypervisor, vm, &waiter->subscriber);
    waiter->boot_count = observer_boot_count(waiter->observer);
    waiter->first_look = observer_refresh(waiter->observer, waiter->subscriber.topics);
    if (request_port(waiter->request) != 0)
        waiter->ports = port_search_new(request_port(waiter->request), waiter->request->ssh,
                                        waiter->observer, &waiter->timer);
    if (waiter->request->host_keys != GUESTIP_HOST_KEYS_NONE)
        waiter->keys =
            key_search_new(waiter->request, hypervisor, waiter->observer, &waiter->timer);
    if (waiter->request->new_boot)
        waiter->new_boot =
            new_boot_new(hypervisor, vm, waiter->subscriber.topics, reporter, &waiter->timer);
    return waiter;
}

void waiter_free(VmWaiter *waiter)
{
    g_clear_pointer(&waiter->keys, key_search_free);
    observer_unsubscribe(waiter->observer, &waiter->subscriber);
    timer_stop(&waiter->timer);
    g_clear_pointer(&waiter->new_boot, new_boot_free);
    g_clear_pointer(&waiter->ports, port_search_free);
    stop_settle_timer(waiter);
    g_clear_pointer(&waiter->verdict, verdict_unref);
    g_free(waiter);
}

static bool agent_was_never_asked(const VmWaiter *waiter)
{
    return !(waiter->answered & AGENT_TOPICS) && observer_agent_call_is_queued(waiter->observer);
}

void waiter_cut_short(VmWaiter *waiter, GuestipStatus status)
{
    waiter->time_is_up = status == GUESTIP_STATUS_TIMEOUT;
    update(waiter);

    Decision decision = decide_on_verdict(waiter);
    if (decision.status == GUESTIP_STATUS_NOT_READY)
        decision.status = status;
    if (decision.reason == REASON_AGENT_SILENT && agent_was_never_asked(waiter))
        decision.cause =
            message_advise(message_new("Its agent has not been asked: other VMs' agents took all "
                                       "the calls that the hypervisor can spare."),
                           ADVICE_MORE_TIME_FOR_AGENTS, NULL);
    decision.final = true;
    announce(waiter, &decision);
    message_free(decision.cause);
}
