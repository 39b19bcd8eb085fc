/* Addresses that do not meet the default rule, but are probably what the user wants. */
#pragma once

#include "core/guest.h"

/* The first IPv4 address that the hypervisor's settings give the NIC, if the guest has none of
 * them; else NULL. */
const Address *missing_declared_address(const Group *nic);

/* Whether an interface that is no NIC's could still be the guest's way to the outside. */
bool stray_interface_is_plausible(const GuestInterface *interface);

/* The best IPv4 address of the first such interface that has one; else NULL. */
const GuestAddress *find_stray_address(const Guest *guest);
