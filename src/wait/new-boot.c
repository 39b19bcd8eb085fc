/* Telling when a guest that answered at the start of a wait has gone down and come back. */
#include "wait/new-boot.h"

enum {
    /* A guest with no agent answers for its address a moment after the first look has asked. */
    ANSWER_LIMIT_MS = 1500
};

void new_boot_init(NewBoot *boot, Timer *review)
{
    *boot = (NewBoot){ review, BOOT_UNDECIDED, .silent_since = -1 };
}

void new_boot_note_restart(NewBoot *boot)
{
    boot->phase = BOOT_NEW;
}

static bool has_usable_address(const Guest *guest, bool confirmed)
{
    for (guint i = 0; i < guest->interfaces->len; i++) {
        const GuestInterface *interface = guest->interfaces->pdata[i];
        for (guint j = 0; j < interface->addresses->len; j++) {
            const GuestAddress *address = interface_address(interface, j);
            if ((int)address->fate >= FIRST_USABLE_FATE && (address->confirmed || !confirmed))
                return true;
        }
    }
    return false;
}

/* A hypervisor that is out of reach says nothing about the guest. */
static bool shows_agent_away(const Evidence *evidence)
{
    const Reason reason = error_reason(evidence->looks[TOPIC_AGENT].error);
    return reason == REASON_AGENT_SILENT || reason == REASON_NOT_RUNNING;
}

/* An agent also goes and comes when its package is upgraded, so its return is taken for a reboot
 * only where nothing better will tell of one. */
static bool agent_return_is_a_reboot(const NewBoot *boot, const Evidence *evidence)
{
    const Observation *machine = evidence->looks[TOPIC_MACHINE].seen;

    if (!boot->has_answered)
        return true;
    return boot->agent_has_answered && machine && !machine->announces_reboots;
}

static bool is_out_of_reach(const Evidence *evidence)
{
    for (int topic = TOPIC_MACHINE; topic <= LAST_SOURCE; topic++) {
        if (error_reason(evidence->looks[topic].error) == REASON_UNREACHABLE)
            return true;
    }
    return false;
}

/* A paused guest is silent too, but goes on in the same boot. */
static bool has_stayed_silent(NewBoot *boot, const Evidence *evidence, const Verdict *verdict,
                              bool awaits_first_looks)
{
    if (verdict->state != VM_STATE_RUNNING || awaits_first_looks || is_out_of_reach(evidence)) {
        boot->silent_since = -1;
        return false;
    }
    if (boot->silent_since < 0)
        boot->silent_since = loop_now(boot->review->loop);
    return timer_await(boot->review, boot->silent_since + MILLISECONDS(ANSWER_LIMIT_MS));
}

bool new_boot_update(NewBoot *boot, const Evidence *evidence, const Verdict *verdict,
                     bool awaits_first_looks)
{
    if (verdict->state == VM_STATE_OFF)
        boot->phase = BOOT_NEW;
    if (boot->phase == BOOT_NEW)
        return false;

    if (verdict->agent_answered && boot->agent_is_away &&
        agent_return_is_a_reboot(boot, evidence)) {
        boot->phase = BOOT_NEW;
        return true;
    }

    boot->agent_is_away =
        !verdict->agent_answered && (boot->agent_is_away || shows_agent_away(evidence));
    boot->agent_has_answered |= verdict->agent_answered;
    boot->has_answered |= verdict->agent_answered || has_usable_address(verdict->guest, true);

    /* An address that cannot be proven may well be in use, so it counts as an answer here. */
    if (boot->has_answered || has_usable_address(verdict->guest, false))
        boot->phase = BOOT_OLD;
    else if (boot->phase == BOOT_UNDECIDED &&
             has_stayed_silent(boot, evidence, verdict, awaits_first_looks))
        boot->phase = BOOT_NEW;
    return false;
}

const char *new_boot_explain(const NewBoot *boot)
{
    if (boot->agent_has_answered && boot->agent_is_away)
        return "The guest's agent has stopped answering, and no new boot has been seen yet. Allow "
               "a longer --timeout, or look at the VM's console.";
    return "The guest was up when the wait began, and has not been seen to reboot since. Reboot "
           "it, or leave --new-boot out if it had rebooted already.";
}
