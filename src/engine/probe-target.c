/* Where this host must connect in order to reach a port of a guest. */
#include "engine/probe-target.h"

#include "engine/host-address.h"

static bool range_has(int first, int count, int port)
{
    return port >= first && port < first + count;
}

static bool is_excluded(const GArray *forwards, int host_port)
{
    for (guint i = 0; i < forwards->len; i++) {
        const PortForward *range = &g_array_index(forwards, PortForward, i);
        if (range->guest_port == 0 && range_has(range->host_port, range->n_ports, host_port))
            return true;
    }
    return false;
}

/* Points target at the forwarded port, if a range covers it. With passt the guest has the host's
 * own address, so a user may name the port at either end. names_guest_port says which end to
 * match. */
static bool take_forward(const GArray *forwards, bool names_guest_port, ProbeTarget *target)
{
    static const Address loopback = { FAMILY_IPV4, PREFIX_UNKNOWN, { 127, 0, 0, 1 } };

    for (guint i = 0; i < forwards->len; i++) {
        const PortForward *range = &g_array_index(forwards, PortForward, i);
        const int first = names_guest_port ? range->guest_port : range->host_port;
        const int host_port = range->host_port + target->port - first;
        if (range->guest_port == 0 || !range_has(first, range->n_ports, target->port) ||
            is_excluded(forwards, host_port))
            continue;

        if (range->host_address.family != FAMILY_EITHER)
            target->address = range->host_address;
        else if (!host_has_address(&target->address))
            target->address = loopback;
        target->port = (uint16_t)host_port;
        target->forwarded = true;
        return true;
    }
    return false;
}

bool probe_target_find(const Guest *guest, const GuestAddress *address, ProbeTarget *target)
{
    const Group *nic = guest_nic(guest, address->interface->nic);

    if (nic && nic->reach == REACH_USER_NAT)
        return take_forward(nic->forwards, true, target) ||
               take_forward(nic->forwards, false, target);
    return target->relay || !host_has_address(&address->address);
}
