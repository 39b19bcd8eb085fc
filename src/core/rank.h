/* Which of two addresses a user would rather have. */
#pragma once

#include "core/observation.h"

/* Negative if a is better, positive if b is, zero if the order reported should decide. mac and
 * declared (of Address) are those of their NIC, or NULL. */
int rank_compare(const Address *a, const Address *b, const Mac *mac, const GArray *declared);

bool address_is_declared(const Address *address, const GArray *declared);

/* Whether an IPv6 address looks as if it will last. */
bool address_looks_stable(const Address *address, const Mac *mac);
