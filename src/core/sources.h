/* Combining what the sources say into one list of interfaces. */
#pragma once

#include "core/guest.h"

/* A GPtrArray of GuestInterface, on no NIC yet. While the agent answers, it alone decides.
 * Otherwise each MAC and family takes the first of the other sources that has an address. */
GPtrArray *sources_combine(const Criteria *criteria, const Evidence *evidence);
