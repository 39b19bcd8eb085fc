/* Collects the warnings that go with a ready VM. */
#include "core/warnings.h"

#include "core/second-best.h"

static void warn(Verdict *verdict, Message *warning)
{
    message_list_add_once(verdict->warnings, warning);
}

static Message *describe_second_best(const Guest *guest, const Match *match)
{
    const char *text = match->address->text.text;
    const GuestInterface *interface = match->address->interface;

    if (match->second_best == SECOND_BEST_UNDECLARED) {
        const Address *declared = second_best_missing_declared(guest_nic(guest, interface->nic));
        Message *warning = message_new_printf(
            "The VM's settings give NIC %d the address %s, but the guest has %s.", interface->nic,
            address_text(declared).text, text);
        return message_advise(warning, ADVICE_TAKE_ANY_IPV4, NULL);
    }
    if (match->second_best == SECOND_BEST_NOT_ON_A_NIC) {
        Message *warning =
            message_new_printf("%s is on an interface whose MAC is not a NIC's.", text);
        return message_advise(warning, ADVICE_SELECT_INTERFACE_AT_ONCE,
                              interface->name ? interface->name : interface->mac_text.text);
    }
    Message *warning = message_new_printf("The guest has no IPv4 address, only %s.", text);
    return message_advise(warning, ADVICE_TAKE_IPV6_AT_ONCE, NULL);
}

static Message *describe_unknown_age(const GuestAddress *address)
{
    Message *warning =
        message_new_printf("Nothing tells whether the %s entry for %s is from this boot.",
                           topic_name(address->source), address->text.text);
    return message_advise(warning, ADVICE_AGENT_OR_PORT_TELLS_AGE, NULL);
}

static void warn_of_match(Verdict *verdict, const Match *match)
{
    const GuestAddress *address = match->address;

    if (match->second_best > SECOND_BEST_UNDATED)
        warn(verdict, describe_second_best(verdict->guest, match));
    if (address->validity == VALIDITY_UNDATED)
        warn(verdict, describe_unknown_age(address));
    if (guest_reach(verdict->guest, address) == REACH_USER_NAT)
        warn(verdict, message_new_printf("%s is behind QEMU's user-mode NAT, and cannot be reached "
                                         "from outside the VM. Forward a port, or use a bridge.",
                                         address->text.text));
}

void warnings_collect(Verdict *verdict, const Evidence *evidence)
{
    TopicSet relied_on = ALL_TOPICS & ~ALL_SOURCES;

    for (guint i = 0; i < verdict->matches->len; i++) {
        const Match *match = verdict_match(verdict, i);
        warn_of_match(verdict, match);
        relied_on |= TOPIC_BIT(match->address->source);
    }

    for (int topic = 0; topic < N_TOPICS; topic++) {
        const Observation *seen = relied_on & TOPIC_BIT(topic) ? evidence->looks[topic].seen : NULL;
        for (guint i = 0; seen && i < seen->warnings->len; i++)
            warn(verdict, message_new(seen->warnings->pdata[i]));
    }
}
