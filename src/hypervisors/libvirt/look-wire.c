/* The wire source: a tap for each of a VM's NICs. */
#include "hypervisors/libvirt/look-wire.h"

#include "hypervisors/libvirt/tap.h"
#include "util/reason.h"

struct Wire {
    Loop *loop;
    Workers *workers;
    LoopFunc changed;
    void *data;
    GPtrArray *taps;
};

static GPtrArray *taps_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)tap_free);
}

Wire *wire_new(Loop *loop, Workers *workers, LoopFunc changed, void *data)
{
    Wire *wire = g_new(Wire, 1);
    *wire = (Wire){ loop, workers, changed, data, taps_new() };
    return wire;
}

void wire_free(Wire *wire)
{
    g_ptr_array_unref(wire->taps);
    g_free(wire);
}

static bool can_be_heard(const DomainNic *nic)
{
    return nic->device && nic->attachment != ATTACHMENT_USER_NAT &&
           nic->attachment != ATTACHMENT_OTHER;
}

static bool check_devices(const Domain *domain, GError **error)
{
    for (unsigned i = 0; i < domain->nics->len; i++) {
        if (can_be_heard(domain_nic(domain, i)))
            return true;
    }
    g_set_error(error, REASON_ERROR, REASON_NO_SOURCE,
                "No NIC has a device on this host on which its frames could be read.");
    return false;
}

static Tap *take_or_make_tap(const Wire *wire, GPtrArray *old_taps, const Mac *mac)
{
    for (unsigned i = 0; i < old_taps->len; i++) {
        if (mac_equal(tap_mac(old_taps->pdata[i]), mac))
            return g_ptr_array_steal_index(old_taps, i);
    }
    return tap_new(mac, wire->loop, wire->workers, wire->changed, wire->data);
}

bool wire_listen(Wire *wire, const Domain *domain, GError **error)
{
    g_autoptr(GPtrArray) old_taps = g_steal_pointer(&wire->taps);
    bool listening = true;

    wire->taps = taps_new();
    for (unsigned i = 0; i < domain->nics->len; i++) {
        const DomainNic *nic = domain_nic(domain, i);
        if (!can_be_heard(nic))
            continue;

        Tap *tap = take_or_make_tap(wire, old_taps, &nic->mac);
        g_ptr_array_add(wire->taps, tap);
        listening = listening && tap_listen(tap, nic, error);
    }
    return listening && check_devices(domain, error);
}

/* Gives whether the NIC has shown an IPv4 address. */
static bool add_claims(Observation *observation, const Tap *tap)
{
    const Claims *claims = tap_claims(tap);
    Interface *interface = observation_add_interface(observation, NULL, tap_mac(tap));
    bool has_ipv4 = false;

    for (unsigned i = 0; i < claims->count; i++) {
        const Claim *claim = &claims->claims[i];
        interface_add_address(interface, &claim->address, claim->validity);
        has_ipv4 |= claim->address.family == FAMILY_IPV4;
    }
    return has_ipv4;
}

Observation *wire_observe(const Wire *wire)
{
    Observation *observation = observation_new();
    bool any_silent = false;

    for (unsigned i = 0; i < wire->taps->len; i++) {
        const Tap *tap = wire->taps->pdata[i];
        const bool has_ipv4 = add_claims(observation, tap);

        if (!tap_is_listening(tap))
            observation_add_note(observation,
                                 "The device of %s is not in this network namespace, so its frames "
                                 "cannot be read.",
                                 mac_text(tap_mac(tap)).text);
        else if (!has_ipv4)
            any_silent = true;
    }
    if (any_silent)
        observation_add_note(observation,
                             "Its frames have shown no IPv4 address. A guest that stays silent, "
                             "with a static address or one from before this wait, cannot be found "
                             "that way until it sends something.");
    return observation;
}

Observation *wire_observe_unheard(const Domain *domain, GError **error)
{
    if (!check_devices(domain, error) || !tap_check_privilege(error))
        return NULL;

    Observation *observation = observation_new();
    observation_add_note(observation, "One look reads none of the guest's frames; 'guestip wait' "
                                      "listens for them.");
    return observation;
}

const Claim *wire_find_claim(const Wire *wire, const Mac *mac, const Address *address)
{
    for (unsigned i = 0; i < wire->taps->len; i++) {
        if (mac_equal(tap_mac(wire->taps->pdata[i]), mac))
            return claims_find(tap_claims(wire->taps->pdata[i]), address);
    }
    return NULL;
}

void wire_forget(Wire *wire)
{
    for (unsigned i = 0; i < wire->taps->len; i++)
        tap_forget(wire->taps->pdata[i]);
}
