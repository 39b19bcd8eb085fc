/* Combines what the sources of addresses say (the agent, the NIC's frames, DHCP leases and the
 * neighbour table) into one list of interfaces. */
#pragma once

#include "core/criteria.h"
#include "core/evidence.h"
#include "core/interface.h"

/* Returns a new list of GuestInterface, which are not yet assigned to NICs.
 *
 * While the agent answers, its list is used alone. Otherwise there is one interface for each MAC.
 * In each family it has the addresses that the guest has confirmed or, if there are none, those of
 * the source whose address has the best validity. */
GPtrArray *sources_combine(const Criteria *criteria, const Evidence *evidence);
