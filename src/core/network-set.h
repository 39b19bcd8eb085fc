/* A set of addresses, made of networks. It is a GArray of Address, sorted and without overlaps, so
 * that a test takes logarithmic time. */
#pragma once

#include "util/address.h"

GArray *network_set_new(void);

/* An unknown prefix means that address alone. Host bits are ignored. */
void network_set_add(GArray *set, const Address *network);
void network_set_add_all(GArray *set, const GArray *other);

bool network_set_contains(const GArray *set, const Address *address);
