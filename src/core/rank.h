/* Decides which of a NIC's addresses is reported when several meet a rule. */
#pragma once

#include "core/interface.h"

/* Sorts a list of GuestAddress, the best first. IPv4 addresses that tie stay in the order reported.
 * mac is the NIC's, and declared holds the addresses that the hypervisor's settings give it. Either
 * may be NULL. */
void rank_candidates(GPtrArray *candidates, const Mac *mac, const GArray *declared);
