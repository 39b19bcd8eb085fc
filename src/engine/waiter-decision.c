/* Deciding what a waiter's verdict means for the caller, and whether it is final.
 *
 * A verdict says only whether the addresses meet the rules at this moment. This file adds all that
 * takes time or depends on the request's mode: the settling time, the port, the host keys, the new
 * boot, and the answers that are still on their way. */
#include "engine/waiter-private.h"

enum {
    /* When a later NIC has an address first, an earlier NIC gets this long to have one too. DHCP
     * servers differ by a second or two, and that must not decide which NIC is reported. */
    EARLIER_NIC_HOLD_S = 3,

    /* Some reboots end the VM's process and start another. So a VM that goes off during the wait
     * gets this long to come back. */
    RESTART_GRACE_S = 10,
};

/* A second best is an address that misses the default rule but is probably what the user wants (see
 * core/second-best.h). A wait reports one only after a better one has had time to appear. */
static bool second_best_will_do(VmWaiter *waiter)
{
    if (request_is_one_look(waiter->request))
        return verdict_suits_one_look(waiter->verdict);

    /* An open port shows that a lease is in use, whatever its age. */
    if (waiter_has_open_port(waiter) && verdict_second_best(waiter->verdict) == SECOND_BEST_UNDATED)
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

/* Whether the first try at the port is still under way. A single look has no second chance, so it
 * also waits for a server that is slow to greet. */
static bool port_outcome_is_pending(const VmWaiter *waiter)
{
    return port_search_is_starting(waiter->ports) ||
           (request_is_one_look(waiter->request) && port_search_awaits_greeting(waiter->ports));
}

static bool is_off_for_good(VmWaiter *waiter)
{
    if (waiter->off_since == NEVER || request_awaits_start(waiter->request))
        return false;
    return !waiter->was_on ||
           waiter_has_passed(waiter, waiter->off_since, SECONDS(RESTART_GRACE_S));
}

static Decision decide_on_host_keys(VmWaiter *waiter)
{
    const KeyStatus status = key_search_advance(waiter->keys, waiter->verdict, waiter->time_is_up);
    const bool are_optional = waiter->request->host_keys == GUESTIP_HOST_KEYS_OPTIONAL;

    if (status == KEYS_KNOWN || (status == KEYS_UNAVAILABLE && are_optional))
        return (Decision){ GUESTIP_STATUS_READY, .final = true };

    Message *cause = key_search_explain(waiter->keys);
    if (status == KEYS_UNAVAILABLE)
        return (Decision){ GUESTIP_STATUS_FAILED, REASON_NO_HOST_KEYS, cause, .final = true };
    return (Decision){ GUESTIP_STATUS_NOT_READY, REASON_NO_HOST_KEYS, cause,
                       .premature = status == KEYS_BEING_READ };
}

/* Decides on a verdict that has addresses to report. The first check that is not met gives the
 * reason. */
static Decision decide_on_matches(VmWaiter *waiter)
{
    const Verdict *verdict = waiter->verdict;
    const GuestipStatus waiting = GUESTIP_STATUS_NOT_READY;

    /* This comes first, so that a second best settles while it is held back. It is reported when
     * the time is up, and no confirming look could follow then. */
    const bool has_settled = settle_timer_has_settled(waiter->settling, verdict);

    if (verdict->reason != REASON_NONE && !second_best_will_do(waiter))
        return (Decision){ .status = waiting, .reason = verdict->reason };
    if (!has_settled)
        return (Decision){ waiting, REASON_UNSETTLED,
                           .cause = settle_timer_explain(waiter->settling, verdict) };
    if (waiter->ports && !waiter_has_open_port(waiter))
        return (Decision){ waiting, REASON_PORT_CLOSED, port_search_explain(waiter->ports),
                           .premature = port_outcome_is_pending(waiter) };
    if (awaits_earlier_nic(waiter))
        return (Decision){ waiting, REASON_UNSETTLED, .cause = explain_earlier_nic(verdict) };
    if (waiter->keys)
        return decide_on_host_keys(waiter);
    return (Decision){ GUESTIP_STATUS_READY, .final = true };
}

/* Whether the verdict is about a boot that the user does not want. A failure of cloud-init ends
 * with that boot, so we wait on. Other final verdicts would outlast a reboot, so they stand. */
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

/* Whether an answer that is on its way could still change the decision. An agent overrules the
 * other sources, so they wait for its first answer. They do not wait for ever, since its call may
 * be queued behind those of guests that hang. */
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
    return !waiter->settling ||
           !waiter_has_passed(waiter, waiter->asking_since, SECONDS(AGENT_TIMEOUT_S));
}

Decision waiter_decide(VmWaiter *waiter)
{
    const GuestipRequest *request = waiter->request;
    Decision decision = decide_on_verdict(waiter);

    decision.premature |= should_await_looks(waiter, &decision);
    /* A single look ends with its first decision, and a watch ends only if it is refused. */
    if (request_is_one_look(request))
        decision.final = true;
    else if (request->mode == GUESTIP_MODE_WATCH)
        decision.final &= reason_is_refusal(decision.reason);
    return decision;
}

static bool agent_was_never_asked(const VmWaiter *waiter)
{
    return !(waiter->answered & AGENT_TOPICS) && observer_agent_call_is_queued(waiter->observer);
}

Decision waiter_decide_finally(VmWaiter *waiter, GuestipStatus status)
{
    Decision decision = decide_on_verdict(waiter);
    if (decision.status == GUESTIP_STATUS_NOT_READY)
        decision.status = status;
    if (decision.reason == REASON_AGENT_SILENT && agent_was_never_asked(waiter))
        decision.cause =
            message_advise(message_new("Its agent has not been asked: other VMs' agents took all "
                                       "the calls that the hypervisor can spare."),
                           ADVICE_MORE_TIME_FOR_AGENTS, NULL);
    decision.final = true;
    return decision;
}
