/* A follower judges one VM for one wait, and decides when a verdict is final. */
#include "engine/follower.h"

#include "engine/candidate.h"
#include "engine/key-search.h"
#include "engine/new-boot.h"
#include "engine/port-search.h"
#include "engine/trace.h"
#include "util/text.h"

enum {
    /* DHCP servers differ by a second or two, and that must not decide which NIC is reported. */
    EARLIER_NIC_HOLD_S = 3,
    /* Some reboots end the VM's process and start another. */
    RESTART_GRACE_S = 10,
    /* Long enough for most agents to answer, so that a ready VM is not first called silent. */
    FIRST_NEWS_MS = 500,
    NEVER = -1,
};

struct Follower {
    const GuestipRequest *request;
    Loop *loop;
    const Backend *backend;
    Report *report;
    FollowerEndFunc ended;
    void *data;

    Monitor *monitor;
    Subscriber subscriber;
    Timer timer;

    LookNumber joined; /* what was seen before this wait began does not count */
    LookNumber
        cloud_init_ended; /* nor do addresses from before cloud-init finished; 0 until then */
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
    Candidate *candidate; /* NULL while the verdict has no matches */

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

static int64_t now(const Follower *follower)
{
    return loop_now(follower->loop);
}

/* Returns whether span has passed since then; if not, we are woken when it has. */
static bool has_passed(Follower *follower, int64_t since, int64_t span)
{
    return timer_await(&follower->timer, since + span);
}

/* Evidence */

static Evidence gather_evidence(const Follower *follower, LookNumber earliest)
{
    Evidence evidence = {
        .offered = backend_topics(follower->backend),
        .unnamed_interfaces = follower->backend->unnamed_interfaces,
    };

    for (int topic = 0; topic < N_TOPICS; topic++) {
        const bool follows_cloud_init = topic != TOPIC_MACHINE && topic != TOPIC_CLOUD_INIT;
        const LookNumber look_number =
            MAX(earliest, follows_cloud_init ? follower->cloud_init_ended : 0);
        if (follower->subscriber.topics & evidence.offered & TOPIC_BIT(topic))
            evidence.looks[topic] = monitor_look(follower->monitor, topic, look_number);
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
static bool awaits_first_looks(const Follower *follower, const Evidence *evidence)
{
    const Observation *machine = evidence->looks[TOPIC_MACHINE].seen;
    TopicSet needed = follower->subscriber.topics & evidence->offered;

    if (!machine || machine->state != VM_STATE_RUNNING)
        return false;
    if (evidence->looks[TOPIC_AGENT].seen)
        needed &= ~ALL_SOURCES |
                  (verdict_depends_on_leases(follower->verdict) ? TOPIC_BIT(TOPIC_LEASE) : 0);
    return needed & ~answered_topics(evidence);
}

static void drop_candidate(Follower *follower)
{
    g_clear_pointer(&follower->candidate, candidate_free);
}

static void forget_boot(Follower *follower)
{
    follower->evidence_changed = true;
    drop_candidate(follower);
    if (follower->ports)
        port_search_clear(follower->ports);
    if (follower->keys)
        key_search_clear(follower->keys);
}

static void track_boot(Follower *follower)
{
    const unsigned boot_count = monitor_boot_count(follower->monitor);
    if (boot_count == follower->boot_count)
        return;

    /* The count also rises when a hypervisor fails before it has told anything of the VM. */
    const Look machine = monitor_look(follower->monitor, TOPIC_MACHINE, 0);
    if (machine.seen || !machine.error)
        g_clear_pointer(&follower->new_boot, new_boot_free);

    follower->boot_count = boot_count;
    forget_boot(follower);
}

static void track_cloud_init(Follower *follower)
{
    const bool has_ended = follower->request->criteria->cloud_init &&
                           monitor_look(follower->monitor, TOPIC_CLOUD_INIT, follower->joined).seen;
    if (has_ended == (follower->cloud_init_ended != 0))
        return;

    const TopicSet addresses = ALL_SOURCES | TOPIC_BIT(TOPIC_ROUTES);
    follower->cloud_init_ended = has_ended ? monitor_refresh(follower->monitor, addresses) : 0;
    follower->evidence_changed = true;
}

/* Starts or stops a stopwatch. */
static void track(const Follower *follower, int64_t *since, bool holds)
{
    if (!holds)
        *since = NEVER;
    else if (*since == NEVER)
        *since = now(follower);
}

static void track_candidate(Follower *follower, const Verdict *previous)
{
    const Verdict *verdict = follower->verdict;

    if (previous && !verdicts_match_alike(previous, verdict))
        drop_candidate(follower);
    if (verdict->matches->len > 0 && !follower->candidate)
        follower->candidate = candidate_new(follower->request, follower->monitor, &follower->timer);
}

static Address find_open_address(const Follower *follower)
{
    const Address *choice =
        follower->ports ? port_search_choice(follower->ports, follower->time_is_up) : NULL;
    return choice ? *choice : (Address){ 0 };
}

static bool has_open_port(const Follower *follower)
{
    return follower->open_address.family != FAMILY_EITHER;
}

/* The main address is the best one on which the port is open, if there is any. */
static Verdict *make_verdict(Follower *follower, const Evidence *evidence)
{
    const Criteria *criteria = follower->request->criteria;
    g_autoptr(Verdict) best = verdict_new(criteria, evidence);
    if (!follower->ports)
        return g_steal_pointer(&best);

    g_autoptr(GPtrArray) alternatives = verdict_list_alternatives(best, criteria);
    port_search_set_addresses(follower->ports, best->guest, alternatives);
    follower->open_address = find_open_address(follower);

    if (!has_open_port(follower) ||
        address_equal(&follower->open_address, &verdict_main_address(best)->address))
        return g_steal_pointer(&best);
    return verdict_new_alternative(best, criteria, evidence, &follower->open_address);
}

static void track_ports(Follower *follower)
{
    const Address open_address = find_open_address(follower);
    follower->evidence_changed |= !address_equal(&open_address, &follower->open_address);
}

static void judge(Follower *follower, const Evidence *evidence)
{
    /* A look that is no news to the monitor can still be to us: it may be our first, or follow an
     * agent's silence. */
    const TopicSet answered = answered_topics(evidence);
    const TopicSet observed = observed_topics(evidence);
    if (follower->verdict && !follower->evidence_changed && answered == follower->answered &&
        observed == follower->observed)
        return;

    g_autoptr(Verdict) previous = follower->verdict;
    follower->verdict = make_verdict(follower, evidence);
    follower->evidence_changed = false;
    follower->answered = answered;
    follower->observed = observed;

    const VmState state = follower->verdict->state;
    follower->was_on |= state == VM_STATE_RUNNING || state == VM_STATE_PAUSED;
    track(follower, &follower->off_since, state == VM_STATE_OFF);
    track(follower, &follower->agent_since, follower->verdict->agent_answered);
    track(follower, &follower->asking_since, awaits_first_looks(follower, evidence));
    track_candidate(follower, previous);
}

static Evidence judge_latest(Follower *follower)
{
    track_boot(follower);
    track_cloud_init(follower);
    track_ports(follower);

    const Evidence evidence = gather_evidence(follower, follower->joined);
    judge(follower, &evidence);
    return evidence;
}

static Evidence update(Follower *follower)
{
    const Evidence evidence = judge_latest(follower);
    if (!follower->new_boot || !new_boot_has_come(follower->new_boot, &evidence, follower->verdict,
                                                  follower->asking_since != NEVER))
        return evidence;

    /* Some of what has been seen so far may be from the old boot. */
    report_trace(follower->report, "the old boot is over");
    g_clear_pointer(&follower->new_boot, new_boot_free);
    follower->joined = monitor_refresh(follower->monitor, follower->subscriber.topics);
    forget_boot(follower);
    return judge_latest(follower);
}

/* Decisions */

static bool second_best_will_do(Follower *follower)
{
    if (request_is_one_look(follower->request))
        return verdict_suits_one_look(follower->verdict);

    /* An open port shows that a lease is in use, whatever its age. */
    if (has_open_port(follower) && verdict_second_best(follower->verdict) == SECOND_BEST_UNDATED)
        return true;
    return follower->time_is_up ||
           candidate_has_held(follower->candidate, SECONDS(SECOND_BEST_HOLD_S));
}

static bool awaits_earlier_nic(Follower *follower)
{
    return follower->verdict->awaited_nic != NO_NIC && !request_is_one_look(follower->request) &&
           !follower->time_is_up &&
           !candidate_has_held(follower->candidate, SECONDS(EARLIER_NIC_HOLD_S));
}

static Message *explain_earlier_nic(const Verdict *verdict)
{
    Message *cause = message_new_printf("NIC %d comes first, and gets %d s to have an address too.",
                                        verdict->awaited_nic, EARLIER_NIC_HOLD_S);
    return message_advise(cause, ADVICE_SELECT_LATER_NIC, NULL);
}

static Message *explain_closed_port(const Follower *follower)
{
    g_autofree char *cause = port_search_explain(follower->ports);
    return cause ? message_new(cause) : NULL;
}

/* One look has no second chance, so it waits for a slow greeting too. */
static bool port_outcome_is_pending(const Follower *follower)
{
    return port_search_is_starting(follower->ports) ||
           (request_is_one_look(follower->request) && port_search_awaits_greeting(follower->ports));
}

static bool is_off_for_good(Follower *follower)
{
    if (follower->off_since == NEVER || request_awaits_start(follower->request))
        return false;
    return !follower->was_on || has_passed(follower, follower->off_since, SECONDS(RESTART_GRACE_S));
}

static Decision decide_on_host_keys(Follower *follower)
{
    const KeyStatus status =
        key_search_advance(follower->keys, follower->verdict, follower->time_is_up);
    const bool are_optional = follower->request->host_keys == GUESTIP_HOST_KEYS_OPTIONAL;

    if (status == KEYS_KNOWN || (status == KEYS_UNAVAILABLE && are_optional))
        return (Decision){ GUESTIP_STATUS_READY, .final = true };

    Message *cause = message_new(key_search_explain(follower->keys));
    if (status == KEYS_UNAVAILABLE)
        return (Decision){ GUESTIP_STATUS_FAILED, REASON_NO_HOST_KEYS, cause, .final = true };
    return (Decision){ GUESTIP_STATUS_NOT_READY, REASON_NO_HOST_KEYS, cause,
                       .premature = status == KEYS_BEING_READ };
}

static Decision decide_on_candidate(Follower *follower)
{
    const Verdict *verdict = follower->verdict;
    const GuestipStatus waiting = GUESTIP_STATUS_NOT_READY;

    /* A second best settles while it is held back: when the time is up, no look can follow. */
    const bool has_settled = candidate_has_settled(follower->candidate, verdict);

    if (verdict->reason != REASON_NONE && !second_best_will_do(follower))
        return (Decision){ .status = waiting, .reason = verdict->reason };
    if (!has_settled)
        return (Decision){ waiting, REASON_UNSETTLED,
                           .cause = candidate_explain_unsettled(follower->candidate, verdict) };
    if (follower->ports && !has_open_port(follower))
        return (Decision){ waiting, REASON_PORT_CLOSED, explain_closed_port(follower),
                           .premature = port_outcome_is_pending(follower) };
    if (awaits_earlier_nic(follower))
        return (Decision){ waiting, REASON_UNSETTLED, .cause = explain_earlier_nic(verdict) };
    if (follower->keys)
        return decide_on_host_keys(follower);
    return (Decision){ GUESTIP_STATUS_READY, .final = true };
}

/* A failure of cloud-init is over with its boot, whereas the other failures outlast a reboot. */
static bool is_in_old_boot(const Follower *follower)
{
    const Verdict *verdict = follower->verdict;

    if (!follower->new_boot || !new_boot_saw_old_boot(follower->new_boot))
        return false;
    if (verdict->final)
        return verdict->reason == REASON_CLOUD_INIT_FAILED;
    return verdict->state == VM_STATE_RUNNING && verdict->reason != REASON_UNREACHABLE;
}

static Decision decide_on_verdict(Follower *follower)
{
    const Verdict *verdict = follower->verdict;

    if (is_in_old_boot(follower))
        return (Decision){ GUESTIP_STATUS_NOT_READY, REASON_OLD_BOOT,
                           .cause = new_boot_explain(follower->new_boot) };
    if (verdict->final || is_off_for_good(follower))
        return (Decision){ GUESTIP_STATUS_FAILED, verdict->reason, .final = true };
    if (!follower->candidate)
        return (Decision){ .status = GUESTIP_STATUS_NOT_READY, .reason = verdict->reason };
    return decide_on_candidate(follower);
}

/* An agent that answers overrules the other sources, so they wait for its first word; but not for
 * ever, since its call can stand in line behind guests that hang. */
static bool should_await_looks(Follower *follower, const Decision *decision)
{
    if (decision->status == GUESTIP_STATUS_FAILED)
        return false;
    if (!(follower->answered & TOPIC_BIT(TOPIC_MACHINE)))
        return true;
    if (monitor_is_proving(follower->monitor))
        return true;
    if (request_is_one_look(follower->request) && !follower->candidate &&
        monitor_awaits_answers(follower->monitor))
        return true;
    if (follower->asking_since == NEVER)
        return false;
    return !follower->candidate ||
           !has_passed(follower, follower->asking_since, SECONDS(AGENT_PATIENCE_S));
}

static Decision decide(Follower *follower)
{
    const GuestipRequest *request = follower->request;
    Decision decision = decide_on_verdict(follower);

    decision.premature |= should_await_looks(follower, &decision);
    if (request_is_one_look(request))
        decision.final = true;
    else if (request->mode == GUESTIP_MODE_WATCH)
        decision.final &= reason_is_refusal(decision.reason);
    return decision;
}

static void describe_access(const Follower *follower, Access *access)
{
    const ProbeTarget *open =
        follower->ports ? port_search_target(follower->ports, &follower->open_address) : NULL;

    access_clear(access);
    if (open) {
        access->address = g_strdup(address_text(&open->address).text);
        access->port = open->port;
        if (open->relay)
            access->tunnel_command =
                monitor_tunnel_command(open->relay, &open->address, open->port);
    }
    if (follower->keys && key_search_keys(follower->keys))
        access->host_keys = g_strdupv((char **)key_search_keys(follower->keys));
    else if (follower->keys)
        access->host_keys_problem = text_printable(key_search_explain(follower->keys));
}

static void announce(Follower *follower, const Decision *decision)
{
    const int64_t began = follower->report->reporter->began;
    const bool shows_agent_time =
        follower->agent_since != NEVER && !request_is_one_look(follower->request);
    const Circumstances circumstances = {
        .reason = decision->reason,
        .cause = decision->cause,
        .answered_ms = shows_agent_time ? (follower->agent_since - began) / MILLISECONDS(1) : -1,
    };

    if (decision->status == GUESTIP_STATUS_READY)
        describe_access(follower, &follower->report->access);
    if (decision->final)
        report_finish(follower->report, decision->status, follower->verdict, circumstances);
    else
        report_change(follower->report, decision->status, follower->verdict, circumstances);
}

/* Most looks change nothing, and an idle wait should not word its message again for each. */
static bool is_announced(const Follower *follower, const Decision *decision)
{
    const GuestipResult *latest = follower->report->latest;
    return !decision->final && latest && latest->verdict == follower->verdict &&
           latest->status == decision->status && latest->reason == decision->reason;
}

/* Progress would otherwise leave a VM out for as long as its agent's first call takes. */
static bool first_news_is_due(Follower *follower, const Decision *decision)
{
    return follower->request->mode == GUESTIP_MODE_WAIT && !follower->report->latest &&
           decision->reason == REASON_AGENT_SILENT &&
           has_passed(follower, follower->started, MILLISECONDS(FIRST_NEWS_MS));
}

static void reconsider(void *data)
{
    Follower *follower = data;
    const Evidence evidence = update(follower);

    if (error_is(evidence.looks[TOPIC_MACHINE].error, REASON_NO_SUCH_VM)) {
        follower->ended(follower->data, FOLLOWER_VANISHED);
        return;
    }

    const Decision decision = decide(follower);
    if (decision.premature ? first_news_is_due(follower, &decision)
                           : !is_announced(follower, &decision))
        announce(follower, &decision);
    message_free(decision.cause);

    if (decision.final && !decision.premature) {
        const bool refused = reason_is_refusal(decision.reason);
        follower->ended(follower->data, refused ? FOLLOWER_REFUSED : FOLLOWER_FINISHED);
    }
}

static void on_looked(void *data, Topic topic, bool changed)
{
    Follower *follower = data;

    if (changed && report_is_tracing(follower->report)) {
        const Look look = monitor_look(follower->monitor, topic, 0);
        g_autofree char *seen = trace_describe_look(topic, &look);
        report_trace(follower->report, "%s: %s", topic_name(topic), seen);
    }
    follower->evidence_changed |= changed;
    timer_start_within(&follower->timer, 0);
}

Follower *follower_new(Hypervisor *host, const FoundVm *vm, Report *report, FollowerEndFunc ended,
                       void *data)
{
    Follower *follower = g_new0(Follower, 1);
    follower->request = report->reporter->request;
    follower->loop = host->engine->loop;
    follower->backend = host->backend;
    follower->report = report;
    follower->ended = ended;
    follower->data = data;
    follower->started = now(follower);
    follower->asking_since = NEVER;
    follower->agent_since = NEVER;
    follower->off_since = NEVER;
    timer_init(&follower->timer, follower->loop, reconsider, follower);

    /* A reboot that was ordered just before the wait may have the VM off for a moment. */
    follower->was_on = follower->request->new_boot;

    follower->subscriber =
        (Subscriber){ criteria_topics(follower->request->criteria),
                      on_looked,
                      follower,
                      .keeps_looking = !request_is_one_look(follower->request),
                      .wants_alias_names = criteria_names_alias(follower->request->criteria),
                      .wants_ipv6 = criteria_take_ipv6(follower->request->criteria) };
    follower->monitor = monitor_subscribe(host, vm, &follower->subscriber);
    follower->boot_count = monitor_boot_count(follower->monitor);
    follower->joined = monitor_refresh(follower->monitor, follower->subscriber.topics);
    if (request_port(follower->request) != 0)
        follower->ports = port_search_new(request_port(follower->request), follower->request->ssh,
                                          follower->monitor, &follower->timer);
    if (follower->request->host_keys != GUESTIP_HOST_KEYS_NONE)
        follower->keys =
            key_search_new(follower->request, host, follower->monitor, &follower->timer);
    if (follower->request->new_boot)
        follower->new_boot =
            new_boot_new(host, vm, follower->subscriber.topics, report, &follower->timer);
    return follower;
}

void follower_free(Follower *follower)
{
    g_clear_pointer(&follower->keys, key_search_free);
    monitor_unsubscribe(follower->monitor, &follower->subscriber);
    timer_stop(&follower->timer);
    g_clear_pointer(&follower->new_boot, new_boot_free);
    g_clear_pointer(&follower->ports, port_search_free);
    drop_candidate(follower);
    g_clear_pointer(&follower->verdict, verdict_unref);
    g_free(follower);
}

static bool agent_was_never_asked(const Follower *follower)
{
    return !(follower->answered & AGENT_TOPICS) && monitor_awaits_turn(follower->monitor);
}

void follower_cut_short(Follower *follower, GuestipStatus status)
{
    follower->time_is_up = status == GUESTIP_STATUS_TIMEOUT;
    update(follower);

    Decision decision = decide_on_verdict(follower);
    if (decision.status == GUESTIP_STATUS_NOT_READY)
        decision.status = status;
    if (decision.reason == REASON_AGENT_SILENT && agent_was_never_asked(follower))
        decision.cause =
            message_advise(message_new("Its agent has not been asked: other VMs' agents took all "
                                       "the calls that the hypervisor can spare."),
                           ADVICE_MORE_TIME_FOR_AGENTS, NULL);
    decision.final = true;
    announce(follower, &decision);
    message_free(decision.cause);
}
