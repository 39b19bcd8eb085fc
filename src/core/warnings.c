/* What a user should know about addresses that are reported all the same. */
#include "core/warnings.h"

#include "core/second-best.h"
#include "util/text.h"

static void warn(Verdict *verdict, char *sentence)
{
    if (g_ptr_array_find_with_equal_func(verdict->warnings, sentence, g_str_equal, NULL))
        g_free(sentence);
    else
        g_ptr_array_add(verdict->warnings, sentence);
}

static char *describe_second_best(const Guest *guest, const Match *match)
{
    const char *text = match->address->text.text;
    const GuestInterface *interface = match->address->interface;

    if (match->second_best == SECOND_BEST_UNDECLARED) {
        const Address *declared = missing_declared_address(guest_nic(guest, interface->nic));
        return g_strdup_printf("The VM's settings give NIC %d the address %s, but the guest has "
                               "%s. To take any IPv4 address at once: -4",
                               interface->nic, address_text(declared).text, text);
    }
    if (match->second_best == SECOND_BEST_STRAY) {
        g_autofree char *selector =
            text_shell_word(interface->name ? interface->name : interface->mac_text.text);
        return g_strdup_printf("%s is on an interface whose MAC is not a NIC's. To take it at "
                               "once: --nic %s",
                               text, selector);
    }
    return g_strdup_printf("The guest has no IPv4 address, only %s. To take IPv6 at once: -6",
                           text);
}

static void warn_of_match(Verdict *verdict, const Match *match)
{
    const GuestAddress *address = match->address;

    if (match->second_best > SECOND_BEST_UNDATED)
        warn(verdict, describe_second_best(verdict->guest, match));
    if (address->validity == VALIDITY_UNDATED)
        warn(verdict, g_strdup_printf("Nothing tells whether the %s entry for %s is from this "
                                      "boot. A guest agent would, and --port proves it.",
                                      topic_name(address->source), address->text.text));
    if (guest_reach(verdict->guest, address) == REACH_USER_NAT)
        warn(verdict, g_strdup_printf("%s is behind QEMU's user-mode NAT, and cannot be reached "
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
            warn(verdict, g_strdup(seen->warnings->pdata[i]));
    }
}
