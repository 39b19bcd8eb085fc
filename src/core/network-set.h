/* A set of IP addresses, built from networks. It is a GArray of Address that is sorted and has no
 * overlaps, so that looking up an address takes logarithmic time. */
#pragma once

#include "util/address.h"

GArray *network_set_new(void);

/* Adds a network, whose host bits are ignored. An address with an unknown prefix is added alone. */
void network_set_add(GArray *set, const Address *network);
void network_set_add_all(GArray *set, const GArray *other);

bool network_set_contains(const GArray *set, const Address *address);
