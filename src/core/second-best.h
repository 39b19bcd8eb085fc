/* Addresses that do not meet the default rule, but are probably what the user wants. */
#pragma once

#include "core/guest.h"

/* The first IPv4 address that the hypervisor's settings give the NIC, if the guest has none of
 * them; else NULL. */
const Address *second_best_missing_declared(const Group *nic);

/* Whether an interface that is no NIC's could still be the guest's way to the outside. */
bool second_best_may_be_on(const GuestInterface *interface);

/* The best IPv4 address of the first such interface that has one; else NULL. */
const GuestAddress *second_best_find_non_nic_address(const Guest *guest);
