/* The guest's network interfaces and their addresses. */
#include "core/interface.h"

const GuestInterface *interface_device(const GuestInterface *interface)
{
    return interface->parent ? interface->parent : interface;
}

const Mac *interface_device_mac(const GuestInterface *interface)
{
    const GuestInterface *device = interface_device(interface);
    return device->has_mac && !mac_is_zero(&device->mac) ? &device->mac : NULL;
}

void address_advance(GuestAddress *address, AddressOutcome outcome)
{
    address->outcome = MAX(address->outcome, outcome);
}

bool address_is_candidate(const GuestAddress *address)
{
    return address->outcome > OUTCOME_NO_GATEWAY;
}
