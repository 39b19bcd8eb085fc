/* Telling when a guest that was up at the start of a wait has gone down and come back.
 *
 * An agent also goes and comes when it is upgraded, or while a backup freezes the guest. So its
 * return counts as a reboot only if none of these can tell better:
 *
 *   1. The hypervisor. libvirt announces every reboot.
 *   2. The boot id of a Linux guest whose agent may read files.
 *   3. The count of packets that the guest has sent, which starts from zero at each boot. QEMU's
 *      agent reports it for Windows too. It can only rule a reboot out, and only once it is high.
 *
 * vSphere offers none of the three: its boot time is that of the power-on. */
#include "engine/new-boot.h"

#include "engine/trace.h"

enum {
    /* A guest that is up answers within this time, through its agent or for its address, unless the
     * way of asking it is slow. A guest that stays silent for longer was down when the wait
     * began. */
    ANSWER_LIMIT_MS = 1500,

    /* A guest that boots from its own disk sends far fewer packets than this before its agent
     * starts. A lower count proves nothing, since a new boot could reach it again.
     *
     * A guest that boots from the network can send more. If its new boot passes the old boot's
     * whole count before the agent starts, the reboot is missed, and the wait times out and says
     * why. */
    MORE_PACKETS_THAN_A_BOOT = 10000,

    NEVER = -1,
};

struct NewBoot {
    Timer *recheck;
    const VmReporter *reporter;
    VmObserver *observer;
    Subscriber boot_id_subscriber; /* it has no topics once the id cannot help */
    LookNumber first_look;
    char *old_boot_id; /* NULL if it is not known */

    bool saw_old_boot;
    bool guest_has_answered; /* the guest itself, rather than only a lease or the like */
    int64_t silent_since;    /* when the first looks ended with no answer */

    bool agent_has_answered;
    bool agent_is_away;
    Subscriber agent_subscriber;
    int64_t agent_heard_at;
    bool answer_was_late;
    uint64_t packets_sent; /* in the last answer before the agent went away */
    bool count_ruled_out_reboot;
};

static int64_t now(const NewBoot *boot)
{
    return loop_now(boot->recheck->loop);
}

static void on_boot_id(void *data, Topic topic, bool changed)
{
    NewBoot *boot = data;

    if (changed)
        trace_look(boot->reporter, boot->observer, topic);
    timer_start_within(boot->recheck, 0);
}

static void on_agent(void *data, Topic topic, bool changed)
{
    NewBoot *boot = data;

    boot->answer_was_late = now(boot) - boot->agent_heard_at >= MILLISECONDS(ANSWER_LIMIT_MS);
    boot->agent_heard_at = now(boot);
}

NewBoot *new_boot_new(VmObserver *observer, TopicSet topics, const VmReporter *reporter,
                      Timer *recheck)
{
    const TopicSet agent = topics & TOPIC_BIT(TOPIC_AGENT);
    NewBoot *boot = g_new0(NewBoot, 1);

    boot->recheck = recheck;
    boot->reporter = reporter;
    boot->silent_since = NEVER;
    boot->agent_heard_at = now(boot);
    boot->agent_subscriber = (Subscriber){ .topics = agent, .looked = on_agent, .data = boot };
    boot->observer = observer;
    observer_add_subscriber(observer, &boot->agent_subscriber);

    /* By naming sources, the user may have asked that the agent be left alone. */
    if (agent) {
        boot->boot_id_subscriber =
            (Subscriber){ .topics = TOPIC_BIT(TOPIC_BOOT_ID), .looked = on_boot_id, .data = boot };
        observer_add_subscriber(observer, &boot->boot_id_subscriber);
        boot->first_look = observer_refresh(boot->observer, boot->boot_id_subscriber.topics);
    }
    return boot;
}

static void stop_reading_boot_id(NewBoot *boot)
{
    if (boot->boot_id_subscriber.topics)
        observer_unsubscribe(boot->observer, &boot->boot_id_subscriber);
    boot->boot_id_subscriber.topics = 0;
}

void new_boot_free(NewBoot *boot)
{
    stop_reading_boot_id(boot);
    observer_unsubscribe(boot->observer, &boot->agent_subscriber);
    g_free(boot->old_boot_id);
    g_free(boot);
}

/* Reads the old boot's id, and later returns whether the id has changed. An agent that gave the id
 * before and refuses it now has been set up anew, which also counts as a change. */
static bool boot_id_has_changed(NewBoot *boot)
{
    if (!boot->boot_id_subscriber.topics)
        return false;

    const Look look = observer_look(boot->observer, TOPIC_BOOT_ID, boot->first_look);
    const bool is_refused =
        error_is(look.error, REASON_UNSUPPORTED) || error_is_refusal(look.error);
    if (boot->old_boot_id)
        return look.seen ? !g_str_equal(look.seen->boot_id, boot->old_boot_id)
                         : error_is(look.error, REASON_UNSUPPORTED);

    /* Once the agent has been away, the id that it gives may already be the new boot's. */
    if (is_refused || boot->agent_is_away)
        stop_reading_boot_id(boot);
    else if (look.seen && boot->agent_has_answered)
        boot->old_boot_id = g_strdup(look.seen->boot_id);
    return false;
}

/* Whether the agent itself has failed to answer. A hypervisor that is out of reach, or slow to pass
 * an answer on, says nothing about the guest. */
static bool agent_call_has_failed(const NewBoot *boot, const Evidence *evidence)
{
    const Reason reason = error_reason(evidence->looks[TOPIC_AGENT].error);

    return (reason == REASON_AGENT_SILENT || reason == REASON_NOT_RUNNING) &&
           !observer_agent_is_overdue(boot->observer);
}

/* Returns whether the agent answers again after it was away. On the agent's own socket, a command
 * waits through a quick reboot, so the absence shows only as one late answer. */
static bool agent_has_returned(NewBoot *boot, const Evidence *evidence, const Verdict *verdict)
{
    const bool was_away = boot->agent_is_away;

    if (!verdict->agent_answered) {
        boot->agent_is_away |= agent_call_has_failed(boot, evidence);
        return false;
    }
    boot->agent_is_away = boot->answer_was_late && !verdict->guest->has_hypervisor;
    return was_away && !boot->agent_is_away;
}

static bool packet_count_shows_same_boot(const NewBoot *boot)
{
    return boot->packets_sent >= MORE_PACKETS_THAN_A_BOOT &&
           observer_packets_sent(boot->observer) >= boot->packets_sent;
}

/* Whether the agent's return is enough to show a reboot. If the old boot's id is known, the id is
 * read again, and decides. */
static bool return_is_a_reboot(NewBoot *boot, const Evidence *evidence)
{
    if (boot->old_boot_id) {
        observer_refresh(boot->observer, TOPIC_BIT(TOPIC_BOOT_ID));
        return false;
    }
    if (!boot->guest_has_answered)
        return true;
    if (!boot->agent_has_answered || evidence->looks[TOPIC_MACHINE].seen->announces_reboots)
        return false;

    boot->count_ruled_out_reboot = packet_count_shows_same_boot(boot);
    return !boot->count_ruled_out_reboot;
}

static bool has_usable_address(const Guest *guest, bool must_be_confirmed)
{
    for (guint i = 0; i < guest->interfaces->len; i++) {
        const GuestInterface *interface = guest->interfaces->pdata[i];
        for (guint j = 0; j < interface->addresses->len; j++) {
            const GuestAddress *address = interface_address(interface, j);
            if ((int)address->outcome >= FIRST_USABLE_OUTCOME &&
                (address->confirmed || !must_be_confirmed))
                return true;
        }
    }
    return false;
}

static void note_answers(NewBoot *boot, const Verdict *verdict)
{
    if (verdict->agent_answered && !boot->agent_is_away)
        boot->packets_sent = observer_packets_sent(boot->observer);

    boot->agent_has_answered |= verdict->agent_answered;
    boot->guest_has_answered |= verdict->agent_answered || has_usable_address(verdict->guest, true);

    /* An address that cannot be proven may well be in use, so it also shows that the guest is
     * up. */
    boot->saw_old_boot |= boot->guest_has_answered || has_usable_address(verdict->guest, false);
}

static bool is_out_of_reach(const Evidence *evidence)
{
    for (int topic = TOPIC_MACHINE; topic <= LAST_SOURCE; topic++) {
        if (error_reason(evidence->looks[topic].error) == REASON_UNREACHABLE)
            return true;
    }
    return false;
}

static bool has_stayed_silent(NewBoot *boot, bool is_silent)
{
    if (!is_silent)
        boot->silent_since = NEVER;
    else if (boot->silent_since == NEVER)
        boot->silent_since = now(boot);
    return is_silent &&
           timer_await(boot->recheck, boot->silent_since + MILLISECONDS(ANSWER_LIMIT_MS)) &&
           !observer_awaits_answers(boot->observer);
}

bool new_boot_has_come(NewBoot *boot, const Evidence *evidence, const Verdict *verdict,
                       bool awaits_first_looks)
{
    /* A paused guest is silent too, but goes on in the same boot. */
    if (verdict->state != VM_STATE_RUNNING) {
        boot->silent_since = NEVER;
        note_answers(boot, verdict);
        return verdict->state == VM_STATE_OFF;
    }
    if (agent_has_returned(boot, evidence, verdict) && return_is_a_reboot(boot, evidence))
        return true;
    if (boot_id_has_changed(boot))
        return true;

    note_answers(boot, verdict);
    return has_stayed_silent(boot, !boot->saw_old_boot && !awaits_first_looks &&
                                       !observer_agent_is_overdue(boot->observer) &&
                                       !is_out_of_reach(evidence));
}

bool new_boot_saw_old_boot(const NewBoot *boot)
{
    return boot->saw_old_boot;
}

Message *new_boot_explain(const NewBoot *boot)
{
    if (boot->agent_has_answered && boot->agent_is_away)
        return message_advise(
            message_new(
                "The guest's agent has stopped answering, and no new boot has been seen yet."),
            ADVICE_MORE_TIME_TO_REBOOT, NULL);
    if (boot->count_ruled_out_reboot)
        return message_advise(
            message_new("The guest's agent went away and came back, but the guest's count of sent "
                        "packets did not fall, so it seems that only the agent restarted."),
            ADVICE_REBOOT, NULL);
    return message_advise(
        message_new("The guest was up when the wait began, and has not been seen to reboot since."),
        ADVICE_REBOOT, NULL);
}
