/* Finds addresses that are not quite what the default rule asks for, but probably will do. */
#include "core/second-best.h"

#include "core/nic-guess.h"

const Address *second_best_missing_declared(const Group *nic)
{
    const Address *missing = NULL;

    for (guint i = 0; nic->declared && i < nic->declared->len; i++) {
        const Address *declared = &g_array_index(nic->declared, Address, i);
        if (declared->family != FAMILY_IPV4)
            continue;
        if (group_has_address(nic, declared))
            return NULL;
        if (!missing)
            missing = declared;
    }
    return missing;
}

bool second_best_may_be_on(const GuestInterface *interface)
{
    return !interface_looks_virtual(interface) && !interface_looks_like_own_gateway(interface);
}

const GuestAddress *second_best_find_non_nic_address(const Guest *guest)
{
    const Rule *rule = criteria_not_link_local_rules(FAMILY_IPV4)->pdata[0];

    for (guint i = 0; i < guest->interfaces->len; i++) {
        GuestInterface *interface = guest->interfaces->pdata[i];
        if (interface->nic != NO_NIC || !second_best_may_be_on(interface))
            continue;

        /* Testing the best address is enough, since it is a non-link-local IPv4 one if any is. */
        g_autoptr(Group) group = guest_group_of_interface(guest, interface);
        const GuestAddress *best = group->candidates->len ? group->candidates->pdata[0] : NULL;
        if (best && rule_accepts(rule, &best->address))
            return best;
    }
    return NULL;
}
