/* Finds second bests: addresses that are not quite what the default rule asks for, but are probably
 * what the user wants. condition.h lists the kinds. */
#pragma once

#include "core/guest.h"

/* Returns the first IPv4 address that the hypervisor's settings give the NIC, if the guest has none
 * of those addresses. Otherwise it returns NULL. */
const Address *second_best_missing_declared(const Group *nic);

/* Tells whether an interface that belongs to no NIC could still be the guest's way to the outside,
 * as a bridge or bond with a MAC of its own is. */
bool second_best_may_be_on(const GuestInterface *interface);

/* Returns the best IPv4 address, other than a link-local one, of the first such interface that has
 * one; or NULL. */
const GuestAddress *second_best_find_non_nic_address(const Guest *guest);
