/* The helpers that support.h declares for all unit tests. */
#include "support.h"

#include <string.h>

Address must_parse_address(const char *text)
{
    Address address;
    g_assert_true(address_parse(text, &address));
    return address;
}

Mac must_parse_mac(const char *text)
{
    Mac mac;
    g_assert_true(mac_parse(text, &mac));
    return mac;
}

static void add_address(Interface *interface, const char *word)
{
    AddressValidity validity = VALIDITY_CURRENT;
    if (g_str_has_prefix(word, "stale="))
        validity = VALIDITY_STALE;
    else if (g_str_has_prefix(word, "undated="))
        validity = VALIDITY_UNDATED;
    else if (g_str_has_prefix(word, "presumed="))
        validity = VALIDITY_PRESUMED;

    const Address address = must_parse_address(strchr(word, '=') ? strchr(word, '=') + 1 : word);
    interface_add_address(interface, &address, validity);
}

static void add_interface(Observation *observation, char **words)
{
    Mac mac;
    Interface *interface =
        observation_add_interface(observation, strcmp(words[0], "-") ? words[0] : NULL,
                                  mac_parse(words[1], &mac) ? &mac : NULL);

    for (char **word = words + 2; *word; word++)
        add_address(interface, *word);
}

static void add_nic(Observation *observation, char **words)
{
    const Mac mac = must_parse_mac(words[1]);
    Nic *nic = observation_add_nic(observation, (int)g_ascii_strtoll(words[0], NULL, 10), &mac);

    for (char **word = words + 2; *word; word++) {
        Address declared;
        if (address_parse(*word, &declared))
            g_array_append_val(nic->declared, declared);
        else if (strcmp(*word, "down") == 0)
            nic->link_down = true;
        else
            nic->reach = REACH_USER_NAT;
    }
}

static Observation *from_text(const char *text, void (*add)(Observation *, char **))
{
    Observation *observation = observation_new();
    g_auto(GStrv) parts = g_strsplit(text, "; ", -1);

    for (char **part = parts; *part; part++) {
        g_auto(GStrv) words = g_strsplit(*part, " ", -1);
        add(observation, words);
    }
    return observation;
}

Observation *interfaces_from_text(const char *text)
{
    return from_text(text, add_interface);
}

Observation *machine_from_text(const char *text)
{
    Observation *machine = from_text(text, add_nic);
    machine->state = VM_STATE_RUNNING;
    return machine;
}

void assert_contains(const char *text, const char *part)
{
    if (!text || !strstr(text, part))
        g_error("\"%s\" is not in \"%s\"", part, text ? text : "(null)");
}
