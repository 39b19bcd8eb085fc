/* Chooses what to advise about an unmet condition, from the tests that the addresses failed. */
#include "core/next-step.h"

#include "core/nic-guess.h"
#include "core/second-best.h"
#include "util/text.h"

enum {
    NAME_CHARACTERS = 64
};

static bool some_address_ended_as(const Guest *guest, AddressOutcome outcome, Family family)
{
    for (guint i = 0; i < guest->interfaces->len; i++) {
        const GuestInterface *interface = guest->interfaces->pdata[i];
        for (guint j = 0; j < interface->addresses->len; j++) {
            const GuestAddress *address = interface_address(interface, j);
            if (address->outcome == outcome && !address_is_link_local(&address->address) &&
                (family == FAMILY_EITHER || address->address.family == family))
                return true;
        }
    }
    return false;
}

static bool has_rejected_link_local_ipv4(const Guest *guest)
{
    for (guint i = 0; i < guest->interfaces->len; i++) {
        const GuestInterface *interface = guest->interfaces->pdata[i];
        for (guint j = 0; j < interface->addresses->len; j++) {
            const GuestAddress *address = interface_address(interface, j);
            if (address->outcome == OUTCOME_REJECTED && address->address.family == FAMILY_IPV4 &&
                address_is_link_local(&address->address))
                return true;
        }
    }
    return false;
}

static AdviceKind advice_on_missing_nic(const Guest *guest)
{
    for (guint i = 0; i < guest->nics->len; i++) {
        if (((const Group *)guest->nics->pdata[i])->link_down)
            return ADVICE_LINK_UP_OR_SELECT_OTHER;
    }
    return ADVICE_SELECT_OTHER_NIC;
}

/* What to do about an unmet condition: a sentence that names no option, advice that does, or both.
 */
typedef struct {
    const char *sentence;
    AdviceKind advice;
} NextStep;

static NextStep choose_next_step(const Verdict *verdict, const Condition *unmet)
{
    static const struct {
        AddressOutcome outcome;
        Family family;
        NextStep step;
    } steps[] = {
        { OUTCOME_NOT_DECLARED, FAMILY_EITHER, { .advice = ADVICE_TAKE_ANY_IPV4 } },
        { OUTCOME_NO_GATEWAY, FAMILY_EITHER, { .advice = ADVICE_ADD_ROUTE } },
        { OUTCOME_FITS,
          FAMILY_EITHER,
          { .sentence = "Each rule needs an address of its own, all on one NIC." } },
        { OUTCOME_REJECTED,
          FAMILY_EITHER,
          { .sentence = "Compare the rules with the addresses above." } },
        { OUTCOME_WRONG_FAMILY, FAMILY_IPV6, { .advice = ADVICE_ACCEPT_IPV6 } },
        { OUTCOME_LINK_DOWN, FAMILY_EITHER, { .advice = ADVICE_LINK_UP_OR_SELECT_IT } },
        { OUTCOME_BEHIND_USER_NAT, FAMILY_EITHER, { .advice = ADVICE_SELECT_NAT_NIC } },
        { OUTCOME_NOT_VALID,
          FAMILY_EITHER,
          { .sentence = "An address counts once the guest has confirmed it." } },
    };

    if (verdict_second_best(verdict) == SECOND_BEST_UNDATED)
        return (NextStep){ .advice = ADVICE_AGENT_OR_PORT_PROVES };
    if (verdict->reason == REASON_NO_SUCH_NIC)
        return (NextStep){ .advice = advice_on_missing_nic(verdict->guest) };
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++) {
        /* With one rule, an address that fits must belong to another NIC or condition, and so does
         * not explain the failure. */
        if (steps[i].outcome == OUTCOME_FITS && condition_rules(unmet)->len == 1)
            continue;
        if (some_address_ended_as(verdict->guest, steps[i].outcome, steps[i].family))
            return steps[i].step;
    }
    if (has_rejected_link_local_ipv4(verdict->guest))
        return (NextStep){ "A guest gives itself a 169.254 address when no DHCP server answers, so "
                           "check that one does.",
                           ADVICE_ACCEPT_LINK_LOCAL };
    return (NextStep){
        .sentence =
            "Check the guest's network settings, and that a DHCP server answers on its network."
    };
}

/* Where the NICs are only guessed, even an interface that looks like the guest's own gateway is
 * worth suggesting, because a router's only NIC looks like that. */
static bool is_worth_suggesting(const Guest *guest, const GuestInterface *interface)
{
    return guest->nics->len > 0 ? second_best_may_be_on(interface)
                                : !interface_looks_virtual(interface);
}

static const char *find_non_nic_interface_name(const Guest *guest)
{
    for (guint i = 0; i < guest->interfaces->len; i++) {
        const GuestInterface *interface = guest->interfaces->pdata[i];
        for (guint j = 0; interface->name && j < interface->addresses->len; j++) {
            const GuestAddress *address = interface_address(interface, j);
            if (address->outcome == OUTCOME_NOT_ON_A_NIC &&
                !address_is_link_local(&address->address) && is_worth_suggesting(guest, interface))
                return interface->name;
        }
    }
    return NULL;
}

Message *next_step_describe(const Verdict *verdict, const Condition *unmet, int64_t answered_ms)
{
    Message *line = answered_ms < 0 ? message_new(NULL)
                                    : message_new_printf("The agent has answered since %d:%02d. ",
                                                         (int)(answered_ms / 60000),
                                                         (int)(answered_ms / 1000 % 60));

    const char *non_nic = find_non_nic_interface_name(verdict->guest);
    if (non_nic) {
        g_autofree char *name = text_excerpt(non_nic, NAME_CHARACTERS);
        return message_advise(line, ADVICE_SELECT_INTERFACE, name);
    }

    const NextStep step = choose_next_step(verdict, unmet);
    if (step.sentence)
        message_append_text(line, step.sentence);
    return message_advise(line, step.advice, NULL);
}
